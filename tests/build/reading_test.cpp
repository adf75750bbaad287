// The parts that read a plugin's files, without a compiler.
#include "host/modules/compile/recipes/read_recipe.hpp"
#include "host/modules/compile/recipes/source_text.hpp"
#include "host/modules/teach/starters/solution_marks.hpp"
#include "host/modules/teach/starters/starter.hpp"

#include <gpuhost/error.hpp>
#include <gpuhost/random.hpp>
#include <gpuhost/testing.hpp>

using namespace gpuhost;
using testing::Arguments;

TEST_CASE("a folder's recipe is what its CMakeLists.txt names") {
  const TemporaryFolder folder;
  for (const char* file : {"a.cu", "b c.cpp", "sub/d.cu", "peer.cu", "unused.cu"}) {
    folder.write(file, "");
  }
  folder.write("CMakeLists.txt",
               "\xEF\xBB\xBF# gpuhost_add_plugin(no)\r\n#[[ nor\r\n(this ]]\r\n"
               "set(files a.cu \"b c.cpp\")\r\n"
               "if(X AND (Y OR Z))\r\n  set(optional gmp)\r\nendif()\r\n"
               "GPUHOST_ADD_PLUGIN (mine SOURCES ${files} # unused.cu\r\n"
               "  LEARNER_SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/sub/d.cu CUDA_SOURCES peer.cu\r\n"
               "  LIBRARIES m ${optional} CUDA_LIBRARIES CUDA::cublas DEFINITIONS A=1;B\r\n"
               "  TESTS absent.cpp FLAVORS cuda cpu)\r\n");
  const Recipe recipe = read_recipe(folder.path());
  CHECK(recipe.name == "mine");
  CHECK(recipe.sources == Arguments{"a.cu", "b c.cpp"});
  CHECK(recipe.learner_sources == Arguments{"sub/d.cu"});
  CHECK(recipe.cuda_sources == Arguments{"peer.cu"});
  CHECK(recipe.libraries == Arguments{"-lm"});
  CHECK(recipe.cuda_libraries == Arguments{"-lcublas"});
  CHECK(recipe.definitions == Arguments{"A=1", "B"});
  CHECK(recipe.flavors == std::vector{Flavor::cpu, Flavor::cuda});
}

TEST_CASE("what would change the program and is not followed is named with its line") {
  const std::string plugin = "gpuhost_add_plugin(x SOURCES a.cu DEFINITIONS T=${T} TESTS ${tests})";
  const std::pair<std::string, std::string> expectations[] = {
      {"if(A)\nset(T 2)\nendif()\n" + plugin, ":3: set() of T, inside a condition"},
      {"foreach(i 1)\nlist(APPEND U 2)\nendforeach()\nlist(APPEND T ${U})\nset(U 1)\n" + plugin,
       ":3: list() of U"},
      {"function(f)\nset(T 2 PARENT_SCOPE)\nendfunction()\nf()\n" + plugin, ":3: set() of T"},
      {"macro(m)\nset(T 2)\nendmacro()\nset(T 3)\nm()\n" + plugin, ":3: set() of T"},
      {"math(EXPR T \"${T} * 2\")\n" + plugin, ":2: math() of T"},
      {"set(T $ENV{T})\n" + plugin, ":3: DEFINITIONS T=$ENV{T}"},
      {"string(APPEND CMAKE_CUDA_FLAGS -G)\n" + plugin, ":2: string() of CMAKE_CUDA_FLAGS"},
      {"add_compile_definitions(U)\n" + plugin, ":2: add_compile_definitions(U)"},
      {"include(more.cmake)\n" + plugin, ":2: include(more.cmake)"},
      {plugin + "\ntarget_compile_options(x.cuda PRIVATE -G)", ":3: target_compile_options(x.cuda"},
      {plugin + "\ngpuhost_add_plugin(y SOURCES a.cu)", ":3: gpuhost_add_plugin(y"},
      {"gpuhost_add_plugin(x SOURCES a.cu LIBRARIES ZLIB::ZLIB)", ":2: LIBRARIES ZLIB::ZLIB"}};
  const TemporaryFolder folder;
  folder.write("a.cu", "");
  for (const auto& expectation : expectations) {
    CAPTURE(expectation.first);
    folder.write("CMakeLists.txt", "set(T 1)\n" + expectation.first);
    const Recipe recipe = read_recipe(folder.path());
    CHECK(recipe.left_out.size() == 1);
    CHECK(recipe.left_out.at(0) == testing::Containing("CMakeLists.txt" + expectation.second));
  }
}

TEST_CASE("defaults are followed and what does not reach the program gets no warning") {
  const TemporaryFolder folder;
  folder.write("x.cu", "");
  folder.write("CMakeLists.txt", R"cmake(
    if(ALONE)
      project(x LANGUAGES CXX)
      include(CTest)
      set(tests t.cpp)
      set(T 8)
    endif()
    set(T 16)
    set(N 32 CACHE STRING "the size")
    option(FAST "be quick" ON)
    option(LOUD "say more")
    list(LENGTH T count)
    gpuhost_add_plugin(x SOURCES ${PROJECT_NAME}.cu DEFINITIONS T=${T} N=${N} F=${FAST} L=${LOUD}
      LIBRARIES ${CMAKE_DL_LIBS} Threads::Threads TESTS ${tests})
    target_compile_definitions(x_tests PRIVATE T=1))cmake");
  const Recipe recipe = read_recipe(folder.path());
  CHECK(recipe.definitions == Arguments{"T=16", "N=32", "F=ON", "L=OFF"});
  CHECK(recipe.libraries == Arguments{"-ldl"});
  CHECK(recipe.left_out == Arguments{});
}

TEST_CASE("a CMakeLists.txt that cannot be followed is refused with the cause") {
  const std::pair<const char*, const char*> expectations[] = {
      {"project(x)", "has no gpuhost_add_plugin()"},
      {"\ngpuhost_add_plugin(x SOURCES a.cu", "CMakeLists.txt:2: the bracket"},
      {"gpuhost_add_plugin(x SOURCES \"a.cu)", "quotation mark is never closed"},
      {"gpuhost_add_plugin(x SOURCES a.cu)", "names a.cu, which is not there"},
      {"gpuhost_add_plugin(x)", "names no SOURCES"},
      {"gpuhost_add_plugin(x SOURCES ${globbed})", "only CMake can work out ${globbed}"}};
  const TemporaryFolder folder;
  for (const auto& expectation : expectations) {
    folder.write("CMakeLists.txt", expectation.first);
    CHECK_THROWS_WITH_AS(read_recipe(folder.path()), doctest::Contains(expectation.second),
                         InputError);
  }
}

TEST_CASE("any mangled CMakeLists.txt is read or refused as bad input") {
  const TemporaryFolder folder;
  folder.write("a.cu", "");
  Random random(7);
  const std::string_view syntax = "()\"#[]=\\;${} \n";
  int read = 0;
  for (int round = 0; round < 150; ++round) {
    std::string text = "set(s a.cu) #[[ c ]]\ngpuhost_add_plugin(x SOURCES \"${s}\")\n";
    text.insert(random.below(text.size()), 1, syntax[random.below(syntax.size())]);
    text.erase(random.below(text.size()), random.below(3));
    folder.write("CMakeLists.txt", text);
    try {
      read += read_recipe(folder.path()).sources == Arguments{"a.cu"} ? 1 : 0;
    } catch (const InputError& error) {
      CHECK(error.what() == testing::Containing(folder.path()));
    }
  }
  CHECK(read > 0);
}

TEST_CASE("no-break spaces become spaces except in strings") {
  const TemporaryFolder folder;
  CHECK(read_source(folder.write("a.cu", "f(\u00A0'\"',\u00A0\"\\\"\u00A0\"\u00A0);")) ==
        "f( '\"', \"\\\"\u00A0\" );");
}

TEST_CASE("a starter keeps every line outside the marks and none within") {
  const Arguments begins{"// BEGIN SOLUTION", "  //BEGIN SOLUTION ", "\t/* begin solution */",
                         "// ### BEGIN SOLUTION", "// Begin solution (part 2)"};
  Random random(1);
  for (int round = 0; round < 100; ++round) {
    std::string source;
    std::string expected;
    for (int part = 0; part < 8; ++part) {
      const std::string kept = "kept " + std::to_string(random.next()) + "\n";
      const std::string& begin = begins[random.below(begins.size())];
      const bool is_solution = random.below(2) == 0;
      source += is_solution ? begin + "\nsecret\n\n// END SOLUTION\n" : kept;
      expected += is_solution ? begin.substr(0, begin.find('/')) + "// YOUR CODE HERE\n" : kept;
    }
    REQUIRE(without_solution(source, "a.cu") == expected);
  }
}

TEST_CASE("marks that could let a solution through are refused") {
  for (const char* source :
       {"x\n// END SOLUTION\n", "x\n// start of solution\n", "x\ny; // begin solution\n",
        "x\n/* SOLUTION BEGIN */\n", "x\n/* BEGIN SOLUTION */ y;\n",
        "x\n// BEGIN SOLUTION\n// BEGIN SOLUTION\n// END SOLUTION\n",
        "x\nf() { // BEGIN SOLUTION\nsecret } // END SOLUTION\n"}) {
    CHECK_THROWS_WITH_AS(without_solution(source, "a.cu"), doctest::Contains("a.cu:2: "),
                         InputError);
  }
}

TEST_CASE("a gap counts as written once there is code beside its mark") {
  const std::string first =
      "// YOUR CODE HERE\n__global__ void __launch_bounds__(32) one(int x) {\n";
  const std::string rest = "}\nvoid two(int x,\n         int y) {\n  // YOUR CODE HERE\n}\n";
  const std::string starter = first + "  // YOUR CODE HERE\n" + rest;
  REQUIRE(unwritten_gaps(starter, starter).size() == 2);
  CHECK(unwritten_gaps(starter, starter)[0].function == "one");

  const auto gaps = unwritten_gaps(first + "  // YOUR CODE HERE\n  ++x;\n" + rest, starter);
  REQUIRE(gaps.size() == 1);
  CHECK(gaps[0].line == 8);
  CHECK(gaps[0].function == "two");
}

TEST_CASE("an exercise may not include a learner's file") {
  const TemporaryFolder folder;
  folder.write("exercise.cu", "#include \"between.hpp\"\n");
  folder.write("between.hpp", "  #  include \"kernels.cuh\"\n");
  folder.write("kernels.cuh", "");
  const Recipe recipe = parse_recipe(
      {"x", "SOURCES", "exercise.cu", "LEARNER_SOURCES", "kernels.cuh"}, folder.path());
  CHECK_THROWS_WITH_AS(require_learner_sources(recipe), doctest::Contains("keep the solution"),
                       InputError);
}

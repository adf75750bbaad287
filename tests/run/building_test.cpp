// How `gpuhost run` gets from files and nvcc's options to a program.
#include "host/modules/compile/programs/program_recipe.hpp"
#include "host/system/strings.hpp"
#include "run.hpp"

#include <gpuhost/error.hpp>

namespace gpuhost::testing {
namespace {

ProgramRecipe recipe_of(const Arguments& words) {
  ProgramRecipe recipe;
  for (std::size_t at = 0; at < words.size();) {
    const std::size_t taken = take_compiler_option(words, at, recipe);
    REQUIRE_MESSAGE(taken > 0, words[at]);
    at += taken;
  }
  return recipe;
}

Outcome nvcc(const TemporaryFolder& home, Arguments words) {
  words.insert(words.begin(), "nvcc");
  Outcome outcome = run_command(words, {home.path()});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  return outcome;
}

constexpr const char* seven = R"(#include <cstdio>
__global__ void write(int* x) { *x = 7; }
int main() {
  int* x = nullptr;
  int got = 0;
  cudaMalloc(&x, sizeof got);
  write<<<1, 1>>>(x);
  cudaMemcpy(&got, x, sizeof got, cudaMemcpyDeviceToHost);
  std::printf("%d\n", got);
})";

TEST_CASE("nvcc's options are read in each of their spellings") {
  for (const Arguments& words :
       std::vector<Arguments>{{"-I/a", "-I/b"},
                              {"-I", "/a", "-I=/b"},
                              {"-I/a,/b"},
                              {"--include-path=/a", "-Xcompiler", "-I/b"}}) {
    CHECK(recipe_of(words).include_folders == Arguments{"/a", "/b"});
  }
  CHECK(recipe_of({"-DA=1,B", "-D", "C=f(1\\,2)", "-UA"}).macros ==
        Arguments{"-DA=1", "-DB", "-DC=f(1,2)", "-UA"});
  CHECK(recipe_of({"-lineinfo", "-lm", "-l", "z"}).link_inputs == Arguments{"-lm", "-lz"});
  CHECK(recipe_of({"-Xcompiler", "-Wall -fopenmp,-g", "-march=native"}).host_flags ==
        Arguments{"-Wall", "-fopenmp", "-g", "-march=native"});
  CHECK(recipe_of({"--use_fast_math", "-maxrregcount", "32", "--expt-extended-lambda"})
            .device_flags ==
        Arguments{"-use_fast_math", "-maxrregcount=32", "-expt-extended-lambda"});
  CHECK(recipe_of({"-gencode", "arch=compute_80,code=sm_80"}).architectures ==
        Arguments{"-gencode=arch=compute_80,code=sm_80"});
  CHECK(recipe_of({"--std", "c++14"}).standard == "c++14");
  CHECK(recipe_of({"-O3", "-cudart", "static", "-m64"}).optimisation == "-O3");
  CHECK(recipe_of({"-rdc=true"}).relocatable);
  CHECK_THROWS_WITH_AS(recipe_of({"-dc"}), doctest::Contains("-rdc=true"), InputError);
  CHECK_THROWS_WITH_AS(recipe_of({"-I"}), doctest::Contains("needs a value"), InputError);
}

TEST_CASE("each misuse of run is named") {
  const TemporaryFolder home;
  home.write("a.cu", "int main() {}");
  home.write("notes.txt", "");
  home.write("plugin.cu", "GPUHOST_PLUGIN(\"a\", A)");
  for (const auto& [words, message] : std::vector<std::pair<Arguments, std::string>>{
           {{}, "needs a program's files"},
           {{"b.cu"}, "cannot read b.cu"},
           {{"a.cu", "512"}, "arguments go after --"},
           {{"."}, "is a folder"},
           {{"notes.txt"}, "is not executable"},
           {{"a.cu", "--chek"}, "did you mean '--check'"},
           {{"a.cu", "-c"}, "makes no program"},
           {{"/bin/true", "-O2"}, "is built already"},
           {{"plugin.cu"}, "gpuhost --plugin"}}) {
    const Outcome run = run_whole("cpu", words, {home.path()});
    CHECK(run.status == 2);
    CHECK(run.err == Containing(message));
  }
  CHECK(run_gpuhost({"--plugin", "a.cu"}, {home.path()}).err == Containing("`gpuhost run a.cu`"));
}

TEST_CASE("a program of CUDA and C++ and C builds in a folder of any name and is cached") {
  const TemporaryFolder home;
  const std::string folder = "Größe, $(x) `y` #1/";
  // A header beside the source is found, but does not take the place of the system's.
  home.write(folder + "src/cstdio", "#error this is not the system's");
  home.write(folder + "src/beside.h", "#define BESIDE 3");
  home.write(folder + "src/it's $(main).cu", R"(#include <cstdio>
    #include <far.h>
    #include "beside.h"
    __global__ void say() { printf("%d %d %d\n", N, BESIDE, FAR); }
    int from_cpp();
    extern "C" int from_c();
    int main() {
      say<<<1, 1>>>();
      cudaDeviceSynchronize();
      std::printf("%d %d %s %ld\n", from_cpp(), from_c(), WORDS, __cplusplus);
    })");
  home.write(folder + "helper.cpp", R"(#include <cuda_runtime.h>
    int from_cpp() { int count = 0; cudaGetDeviceCount(&count); return count > 0; })");
  home.write(folder + "old.c", "int from_c(void) { int class = 5; return class; }");
  home.write(folder + "include/far.h", "#define FAR 4");
  for (const std::string& backend : all_backends()) {
    CAPTURE(backend);
    Arguments words{
        "src/it's $(main).cu", "helper.cpp",     "old.c", "-I", "include", "-DN=1024", "-O2", "-lm",
        "-std=c++14",          "-DWORDS=\"a b\""};
    const std::string standard = backend == "cpu" ? "202002" : "201402";
    const Surroundings there{home / folder, {{"XDG_CACHE_HOME", home / "cache"}}};
    const Outcome first = run_whole(backend, words, there);
    CHECK_MESSAGE(first.out == "1024 3 4\n1 5 a b " + standard + "\n", first.err);
    CHECK(first.err == Containing("compiling helper.cpp"));
    CHECK(run_whole(backend, words, there).err != Containing("compiling"));
  }
}

TEST_CASE("device functions across files and cuBLAS need no option") {
  if (!has_sim()) return skip("needs the simulator");
  const TemporaryFolder home;
  home.write("triple.cu", "__device__ float triple(float x) { return 3 * x; }");
  home.write("main.cu", R"(#include <cublas_v2.h>
    #include <cstdio>
    __device__ float triple(float x);
    __global__ void fill(float* x) { x[threadIdx.x] = triple(threadIdx.x); }
    int main() {
      float* x = nullptr;
      cudaMalloc(&x, 4 * sizeof(float));
      fill<<<1, 4>>>(x);
      cublasHandle_t handle;
      cublasCreate(&handle);
      float dot = 0;
      cublasSdot(handle, 4, x, 1, x, 1, &dot);
      cublasDestroy(handle);
      std::printf("%g\n", dot);
    })");
  const Outcome run = run_whole("sim", {"main.cu", "triple.cu", "-arch=sm_35"}, {home.path()});
  if (run.err == Containing("cublas_v2.h: No such file")) return skip("needs cuBLAS's headers");
  CHECK_MESSAGE(run.out == "126\n", run.err);  // 9 * (1 + 4 + 9)
}

TEST_CASE("a kernel may launch another with no option") {
  if (!has_sim()) return skip("needs the simulator");
  const TemporaryFolder home;
  home.write("a.cu", R"(#include <cstdio>
    __global__ void child() { printf("child of %d\n", blockDim.x); }
    __global__ void parent() { child<<<1, 1>>>(); }
    int main() {
      parent<<<1, 2>>>();
      return cudaDeviceSynchronize();
    })");
  const Outcome run = run_whole("sim", {"a.cu"}, {home.path()});
  if (run.err == Containing("Segmentation fault\ngpuhost: 'a' does not build: nvlink")) {
    return skip("this CUDA's own linker crashes, as that of 12.0 does");
  }
  CHECK_MESSAGE(run.out == "child of 1\nchild of 1\n", run.err);
}

TEST_CASE("under auto a program that nvcc refuses runs on cpu and one that both refuse does not") {
  if (!has_sim()) return skip("needs the simulator");
  const TemporaryFolder home;
  const std::string refusal = "#ifdef __NVCC__\n#error nvcc is refused\n#endif\n";
  home.write("a.cu", refusal + seven);
  const Outcome run = run_whole("auto", {"a.cu"}, {home.path(), {no_gpu}});
  CHECK(run.out == "7\n");
  CHECK(run.cases.at(0).backend == "cpu");
  CHECK(run.err == Containing("the simulator cannot run them: 'a' does not build"));
  CHECK(run_whole("sim", {"a.cu"}, {home.path()}).status == 3);

  home.write("b.cu", refusal + "#error so is g++\n");
  const Outcome broken = run_whole("auto", {"b.cu"}, {home.path(), {no_gpu}});
  CHECK(broken.status == 3);
  CHECK(broken.err == Containing("b.cu:2:2: error: #error nvcc is refused\n"));
}

TEST_CASE("without a usable nvcc a program runs on cpu and the way to get one is named") {
  const TemporaryFolder home;
  namespace fs = std::filesystem;
  const fs::path built = fs::path(executable()).parent_path().parent_path();
  CHECK(run_command({built / "share/gpuhost/install-nvcc", "--help"}).out == Containing("nvcc"));
  const std::string old =
      home.write("nvcc", "#!/bin/sh\necho 'Cuda compilation tools, release 11.8, V11.8.89'\n");
  fs::permissions(old, fs::perms::owner_all);
  const Outcome run = run_whole("auto", {test_program("scenes.cu"), "--", "fill"},
                                {"", {no_gpu, {"GPUHOST_NVCC", old}}});
  CHECK(run.status == 0);
  CHECK(run.cases.at(0).backend == "cpu");
  CHECK(run.err == Containing(fs::canonical(built / "share/gpuhost/install-nvcc")));
}

TEST_CASE("a gpuhost that was built without nvcc finds the one in the user's folder") {
  namespace fs = std::filesystem;
  const fs::path built = fs::path(executable()).parent_path().parent_path();
  const TemporaryFolder home;
  // The same installation, but for what CMake noted of nvcc.
  const std::string noted = read_file(built / "lib/gpuhost/toolchain.json", 1 << 20);
  home.write("lib/gpuhost/toolchain.json", replace_all(noted, "/nvcc\"", "/gone\""));
  for (const auto& part : fs::directory_iterator(built / "lib/gpuhost")) {
    const std::string place = home / ("lib/gpuhost/" + part.path().filename().string());
    if (!fs::exists(place)) fs::create_symlink(part, place);
  }
  fs::create_directory_symlink(built / "include", home / "include");
  fs::create_directory_symlink(built / "share", home / "share");
  fs::create_directory(home / "bin");
  fs::copy_file(executable(), home / "bin/gpuhost");

  fs::permissions(home.write("data/gpuhost/cuda/bin/nvcc",
                             "#!/bin/sh\necho sm_90; echo 'error: this is the one'; exit 1\n"),
                  fs::perms::owner_all);
  const Outcome run =
      run_command({home / "bin/gpuhost", "run", home.write("a.cu", seven), "--backend", "sim"},
                  {"",
                   {{"XDG_DATA_HOME", home / "data"},
                    {"XDG_CACHE_HOME", home / "cache"},
                    {"GPUHOST_NVCC", ""}}});
  CHECK(run.err == Containing("does not build: error: this is the one"));
}

TEST_CASE("an executable runs on the simulator whatever its RPATH or is told what it lacks") {
  if (!has_sim() || !has_command("nvcc")) return skip("needs the simulator, and nvcc on PATH");
  const TemporaryFolder home;
  home.write("a.cu", seven);
  nvcc(home, {"-arch=sm_80", "-c", "a.cu"});
  // A library of the runtime's name that would leave every call undefined.
  home.write("empty.c", "");
  for (const char* name : {"-olibcudart.so.12", "-olibcudart.so.13"}) {
    REQUIRE(run_command({"gcc", "-shared", "empty.c", name}, {home.path()}).status == 0);
  }
  nvcc(home, {"a.o", "-o", "shared", "-cudart=shared", "-nodlink",
              "-Xlinker=--disable-new-dtags,-rpath," + home.path()});
  const Outcome run = run_whole("sim", {"./shared"}, {home.path()});
  CHECK_MESSAGE(run.out == "7\n", run.err);
  CHECK(run.cases.at(0).kernels.at(0).name == "write");
  CHECK(run_whole("sim", {"a.o"}, {home.path()}).out == "7\n");
  CHECK(run_whole("cpu", {"./shared"}, {home.path()}).err == Containing("is built already"));

  nvcc(home, {"a.o", "-o", "static", "-nodlink"});
  const Outcome sealed = run_whole("auto", {"./static"}, {home.path(), {no_gpu}});
  CHECK(sealed.status == 3);
  CHECK(sealed.err == Containing("link it with -cudart shared"));

  nvcc(home,
       {"a.cu", "-o", "bare", "-cudart=shared", "-nodlink", "-arch=compute_80", "-code=sm_80"});
  const Outcome bare = run_whole("sim", {"./bare"}, {home.path()});
  CHECK(bare.status == 3);
  CHECK(bare.err == Containing("has no PTX for the simulator, only sm_80"));
}

TEST_CASE("a header that cpu lacks is named with the user's line") {
  const TemporaryFolder home;
  home.write("own.cuh", "\n\n#include <cublas_v2.h>\n");
  home.write("a.cu", "\n#include \"own.cuh\"\n");
  home.write("b.cu", "#if 0\n#include <cub/cub.cuh>\n#endif\n#include <thrust/device_vector.h>\n");
  for (const auto& [file, error] : {std::pair{"a.cu", "own.cuh:3: error: <cublas_v2.h>"},
                                    {"b.cu", "b.cu:4: error: <thrust/device_vector.h>"}}) {
    const Outcome run = run_exercise(home / file, "cpu");
    CHECK(run.status == 3);
    CHECK(run.err == Containing("does not build: " + home / error));
    CHECK(run.err == Containing("--backend sim has it"));
  }
}

}  // namespace
}  // namespace gpuhost::testing

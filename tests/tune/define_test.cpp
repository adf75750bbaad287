// --define. The metrics `tile` and `word_bytes` come from the kernel, and so show what was
// compiled.
#include <gpuhost/files.hpp>
#include <gpuhost/text.hpp>

#include <algorithm>
#include <thread>

#include "../occurrences.hpp"
#include "tiles.hpp"

namespace gpuhost::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* bare_exercise =
    R"(// TILE has no default here, and T is a name that gpuhost's headers use too.
#include <gpuhost/exercise.hpp>
__global__ void k(int* y) { y[0] = TILE * sizeof(T); }
struct E final : gpuhost::Exercise {
  void setup(const gpuhost::Problem&) override {}
  void allocate(gpuhost::Device& d) override { y = d.output<int>("y", 1); }
  void launch(const gpuhost::Launch&) override { k<<<1, 1>>>(y.data()); }
  void verify(gpuhost::Verdict& v) override { v.expect_equal(y, std::vector{12}); }
  gpuhost::Buffer<int> y;
};
GPUHOST_PLUGIN("bare", E)
)";

std::string kernel_text() { return read_file(tiles_folder() + "/kernel.cu", 1 << 20); }

TEST_CASE("each value is compiled in and is a parameter of its case") {
  const TemporaryFolder folder;
  const Outcome outcome = tiles({"--define", "TILE=32:64:x2", "--define", "WORD=char, long long",
                                 "--csv", "out.csv", "--junit", "out.xml", "--report", "out.md"},
                                "cpu", {folder.path()});
  CHECK(outcome.status == 0);
  REQUIRE(verdicts_by("TILE", outcome) == "32 ok, 32 ok, 64 ok, 64 ok, - ok");
  for (std::size_t i = 0; i < 4; ++i) {
    const CaseResult& result = outcome.cases[i];
    CHECK(result.metrics.number("tile") == result.launch.integer("TILE"));
    CHECK(result.metrics.number("word_bytes") == (result.launch.text("WORD") == "char" ? 1 : 8));
  }
  CHECK(outcome.run.macros == Arguments{"TILE", "WORD"});
  CHECK(read_file(folder / "out.csv", 1 << 20) == Containing(",4096,none,64,long long,"));
  CHECK(read_file(folder / "out.xml", 1 << 20) == Containing("TILE=64 WORD=long long"));
  CHECK(read_file(folder / "out.md", 1 << 20) == Containing("| 64 | long long |"));
}

TEST_CASE(
    "what is ruled out or does not compile or launch is skipped and a wrong result is wrong") {
  for (const std::string& backend : all_backends()) {
    CAPTURE(backend);
    const Outcome outcome =
        tiles({"--variant", "tiled", "--define", "TILE=96,7,2048,48,64"}, backend);
    CHECK(outcome.status == 1);
    REQUIRE(verdicts_by("TILE", outcome) == "96 skipped, 7 skipped, 2048 skipped, 48 wrong, 64 ok");
    CHECK(outcome.cases[0].message == "96 is ruled out");
    CHECK(outcome.cases[1].message == Containing("seven is unlucky"));
    CHECK(outcome.cases[2].message == Containing("1024"));
  }
}

TEST_CASE("the help lists declared macros and a plain run has their defaults") {
  const Outcome help = tiles({"--help"});
  CHECK(help.out ==
        Containing("TILE              threads in a block: 32, 64, 96 or 512 (default: 32)"));
  CHECK(help.out != Containing("--TILE"));
  const Outcome plain = tiles({"--variant", "tiled"});
  CHECK(plain.of("tiled").launch.to_string() == "TILE=32 WORD=int");
  CHECK(plain.err != Containing("compiling"));
  CHECK(verdicts_by("TILE", tiles({"--variant", "tiled", "--define", "TILE"})) ==
        "32 ok, 64 ok, 96 skipped, 512 ok");
}

TEST_CASE("a learner's file gets the macros and its own default is not claimed") {
  const TemporaryFolder folder;
  std::string text = kernel_text();
  text.replace(text.find("TILE 32"), 7, "TILE (16 * SCALE)");
  const std::string file =
      folder.write("mine.cu", "#ifndef SCALE\n#define SCALE 1\n#endif\n" + text);
  const Outcome plain = tiles({"--with", file, "--variant", "tiled"});
  CHECK(plain.of("tiled").metrics.number("tile") == 16);
  CHECK(!plain.of("tiled").launch.has("TILE"));

  const Outcome scaled = tiles({"--with", file, "--define", "SCALE=4,8"});
  REQUIRE(verdicts_by("SCALE", scaled) == "4 ok, 8 ok, 4 ok, 8 ok");
  CHECK(scaled.cases[3].metrics.number("tile") == 128);
}

TEST_CASE("a value that could not reach the code is refused") {
  const TemporaryFolder folder;
  const std::string file = folder.write("mine.cu", "// UNUSED\n#define TILE 16\n" + kernel_text());
  const Outcome fixed = tiles({"--with", file, "--define", "TILE=64"});
  CHECK(fixed.status == 2);
  const std::string words = ": this sets TILE whatever --define says";
  const bool has_column = fixed.err == Containing("mine.cu:2:9" + words);  // from g++ 14 on
  CHECK_MESSAGE((has_column || fixed.err == Containing("mine.cu:2" + words)), fixed.err);
  const Outcome unused = tiles({"--with", file, "--define", "UNUSED=1,2"});
  CHECK(unused.status == 2);
  CHECK(unused.err == Containing("uses the macro UNUSED"));

  const std::vector<std::pair<std::string, std::string>> others{
      {"#ifndef ROWS\n#define ROWS 4\n#endif\n", "uses the macro ROWS"},
      {"#undef ROWS\n#define ROWS 4\nint rows = ROWS;\n", "has `#undef ROWS`"},
      {"constexpr int ROWS = 4;\n", "declares ROWS as a constant"}};
  for (const auto& [lines, cause] : others) {
    const std::string other = folder.write("other.cu", lines + kernel_text());
    CHECK(tiles({"--with", other, "--define", "ROWS=1,2"}).err == Containing(cause));
  }
  const Outcome flagged = run_exercise(tiles_folder(), "cpu", {},
                                       with_cache({"", {{"GPUHOST_CXXFLAGS", "-DTILE=64"}}}));
  CHECK(flagged.err == Containing("extra flags set TILE; use --define"));

  const fs::path built =
      fs::read_symlink("/proc/self/exe").parent_path() / "../plugins/tiles.cpu.so";
  fs::copy_file(built, folder / "tiles.cpu.so");
  const Outcome sourceless = tiles({"--plugin-dir", folder.path(), "--define", "TILE=64"});
  CHECK(sourceless.status == 2);
  CHECK(sourceless.err == Containing("its source is not here"));
}

TEST_CASE("a mistyped definition names its fault") {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"=3", "macro's name"},         {"TILE=", "empty value"},
      {"TILE=16,,32", "empty value"}, {"TILE=big", "not a number"},
      {"TILE=0", "least allowed"},    {"TILE=1,024", "octal"},
      {"TILE=64:16", "goes upward"},  {"OTHER", "has no value"},
      {"n=5", "write --n"},           {"WORD=int,TILE=16", "its own --define"},
      {"WORD=a\nb", "one line"},      {"OTHER=1:1e9", "more than 100,000"}};
  for (const auto& [definition, cause] : faults) {
    const Outcome outcome = tiles({"--define", definition});
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing(cause));
  }
}

TEST_CASE("source without defaults compiles and a macro may have a template parameter's name") {
  const TemporaryFolder folder;
  const Outcome outcome =
      run_exercise(folder.write("bare.cu", bare_exercise), "cpu",
                   {"--define", "TILE=1.5", "--define", "T=std::pair<int,float>"}, with_cache());
  CHECK(outcome.status == 0);
  CHECK(verdicts_by("T", outcome) == "std::pair<int,float> ok");
}

TEST_CASE("compilers run side by side and never beside a case and only for what a macro changes") {
  const TemporaryFolder folder;
  const std::string log = folder / "log";
  const std::string compiler = folder.write("g++", R"(#!/bin/sh
case "$*" in *' -E '*|*' -c '*) ;; *) exec g++ "$@" ;; esac
echo "begin $*" >>"$TILES_LOG"
g++ "$@"
status=$?
echo end >>"$TILES_LOG"
exit $status
)");
  fs::permissions(compiler, fs::perms::owner_all);
  const Surroundings around{.environment = {{"GPUHOST_CXX", compiler},
                                            {"TILES_LOG", log},
                                            {"XDG_CACHE_HOME", folder / "cache"}}};
  const Arguments arguments{"--variant", "tiled", "--define", "TILE=16:128:x2,96"};
  REQUIRE(tiles(arguments, "cpu", around).status == 0);

  const std::string text = read_file(log, 1 << 20);
  int running = 0;
  int most = 0;
  bool is_past_first_build = false;
  for (const std::string_view line : split(text, '\n')) {
    running += static_cast<int>(line.starts_with("begin")) - static_cast<int>(line == "end");
    if (line.starts_with("concluded")) CHECK(running == 0);
    // The first build has two files, so only the later ones show that builds overlap.
    if (is_past_first_build) most = std::max(most, running);
    is_past_first_build |=
        running == 0 && text.find("exercise.cpp", line.data() - text.data()) == std::string::npos;
  }
  CHECK(occurrences(text, "concluded") == 4);
  CHECK(occurrences(text, "exercise.cpp") == 1);
  if (std::thread::hardware_concurrency() > 1) CHECK(most > 1);

  fs::remove(log);
  REQUIRE(tiles(arguments, "cpu", around).status == 0);
  CHECK(read_file(log, 1 << 20) != Containing("begin"));
}

TEST_CASE("extra flags are recorded and keep merged runs apart") {
  const TemporaryFolder folder;
  const std::string file = folder.write("mine.cu", kernel_text());
  for (const std::string tile : {"64", "128"}) {
    const Surroundings around{folder.path(), {{"GPUHOST_CXXFLAGS", "-DTILE=" + tile}}};
    const Outcome outcome = tiles({"--with", file, "--variant", "tiled"}, "cpu", around);
    CHECK(outcome.run.compiler_flags.to_string() == "GPUHOST_CXXFLAGS=-DTILE=" + tile);
    folder.write(tile + ".json", to_json_text(outcome));
  }
  const Outcome merged =
      run_gpuhost({"report", "64.json", "128.json", "--json", "-"}, {folder.path()});
  CHECK(verdicts_by("compiler-flags", parse_results(merged.out, "")) ==
        "-DTILE=64 ok, -DTILE=128 ok");
  const Outcome compared = run_gpuhost({"compare", "64.json", "128.json"}, {folder.path()});
  CHECK(compared.out + compared.err == Containing("compiler flags differ"));
}

TEST_CASE("a shard and a check take macros too") {
  const Arguments sweep{"--variant", "tiled", "--define", "TILE=32,64,512"};
  Arguments shard = sweep;
  shard.insert(shard.end(), {"--shard", "0/2"});
  CHECK(verdicts_by("TILE", tiles(shard)) == "32 ok, 512 ok");
  if (!has_sim()) return;
  const Outcome checked =
      tiles({"--variant", "tiled", "--define", "TILE=64", "--n", "256", "--check"}, "sim");
  CHECK(checked.status == 0);
  CHECK(checked.run.checked_unoptimised);
  CHECK(checked.of("tiled").metrics.number("tile") == 64);
}

}  // namespace
}  // namespace gpuhost::testing

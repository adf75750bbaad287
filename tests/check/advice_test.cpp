// What a finding advises and shows, and what the verdict leaves open.
#include <gpuhost/files.hpp>

#include "advised.hpp"

namespace gpuhost::testing {
namespace {

// Each of `parts` is in the first finding, unless it starts with '!'.
void expect_words(const Arguments& scene, const Arguments& parts) {
  for (const std::string& backend : emulators()) {
    INFO(backend, " ", scene.front(), " ", scene.back());
    const std::string message = check_scene(scene, {"--backend", backend}).cases.at(0).message;
    for (const std::string& part : parts) {
      if (part[0] == '!') CHECK(message != Containing(part.substr(1)));
      if (part[0] != '!') CHECK(message == Containing(part));
    }
  }
}

TEST_CASE("a count in place of bytes is told from a missing guard") {
  expect_words({"bytes", "1000"},
               {"element 250 (byte 1000) of the allocation at advised.cu:", "sizeof", "!guard"});
  expect_words({"bytes", "400000"}, {"sizeof", "!guard"});  // so far out that the launch stops
  expect_words({"count", "1024"}, {"guard the access", "`i + 1 < n`", "!sizeof"});
  expect_words({"count", "2000"}, {"past the end", "!fix:"});
  expect_words({"memset", "1000"}, {"nothing has written", "sizeof"});
  expect_words({"memset", "2000"}, {"cudaMemset", "!sizeof", "!Device::"});
}

TEST_CASE("an index that overflowed is told from one below zero") {
  expect_words({"row", "32790"},
               {"overflowed 32 bits: 2148925440 came out as -2146041856", "!guard"});
  expect_words({"row", "-1"}, {"below zero", "!overflowed"});
  expect_words({"row", "-20000"}, {"before the start", "!fix:"});
}

TEST_CASE("pitched memory is shown by row and column") {
  expect_words({"step", "100"}, {"in row 0", "column 100", "step from row to row by the pitch"});
  expect_words({"step", "512"}, {"its 10 rows", "the pitch counts bytes"});
  for (const std::string& backend : emulators()) {
    CHECK(check_scene({"step", "128"}, {"--backend", backend}).status == 0);
  }
}

TEST_CASE("a whole program gets no advice about a plugin's stages") {
  expect_words({"host"}, {"cudaMalloc", "!`allocate`"});
}

TEST_CASE("a byte offset is never shown as an index") {
  expect_words({"tile"}, {"past the end", "!tile[128]"});
  if (has_sim()) CHECK(check_scene({"tile"}).err == Containing("(byte 128) of tile"));
}

TEST_CASE("a race around a loop's barrier gets a second barrier and not the same one again") {
  expect_words({"loop"}, {"one iteration races with the next", "!between the two", "!short"});
}

TEST_CASE("a lost update of a volatile value is sent to an atomic, which no fence replaces") {
  expect_words({"largest"}, {"use an atomic", "!signals with a flag"});
}

TEST_CASE("a finding shows its source line, which stays text in a report") {
  expect_words({"count", "1024"}, {"\n    | if (i < count) data[i] *= data[i];  // <b>&"});
  const TemporaryFolder scratch;
  check_scene({"count", "1024"},
              {"--backend", "cpu", "--report", scratch / "r.html", "--junit", scratch / "r.xml"});
  for (const char* name : {"r.html", "r.xml"}) {
    CHECK(read_file(scratch / name, SIZE_MAX) == Containing("&lt;b&gt;&amp;"));
  }
}

TEST_CASE("the verdict says once what was not checked, on the terminal and in each file") {
  for (const std::string& backend : emulators()) {
    const std::string gap = backend == "cpu" ? "other orders of threads" : "beyond the 4 tried";
    const TemporaryFolder scratch;
    const Outcome outcome =
        run_exercise("planted-bugs", backend,
                     {"--check", "--variant", "lost-update-fixed,scan-in-place-fixed", "--report",
                      scratch / "r.md", "--junit", scratch / "r.xml"});
    for (const std::string& text :
         {outcome.out, outcome.run.not_checked, read_file(scratch / "r.md", SIZE_MAX),
          read_file(scratch / "r.xml", SIZE_MAX),
          check_scene({"step", "128"}, {"--backend", backend}).err}) {
      CHECK(text == Containing("inputs did not reach"));
      CHECK(text == Containing(gap));
      CHECK(text.find(gap) == text.rfind(gap));
    }
  }
}

TEST_CASE("under --check the CPU has one multiprocessor, so a grid of that size can meet") {
  const Outcome outcome = check_scene({"meet"}, {"--backend", "cpu"}, "timeout 100");
  CHECK(outcome.status == 0);
}

}  // namespace
}  // namespace gpuhost::testing

#include <filesystem>

#include "sums.hpp"

namespace cla::tests {
namespace {

using namespace std::string_literals;

Outcome run_on_files(const std::string& a, const std::string& b, Arguments more = {}) {
  const TemporaryFolder folder;
  folder.write("a.hex", a);
  folder.write("b.hex", b);
  more.insert(more.end(), {"--input-a", "a.hex", "--input-b", "b.hex", "--samples", "1"});
  return run_exercise("cla", "cpu", more, {folder.path()});
}

std::string refusal(const Outcome& outcome) {
  CHECK(outcome.status == 2);
  return outcome.err;
}

TEST_CASE("a hex file reads the same however it was saved") {
  for (const std::string& text :
       {"ABCDef01"s, "0xabcdef01\n"s, "\n  0XAB CD\tEF 01  \n\n"s, "abcd\r\nef01\r\n"s,
        "abcd\ref01\r"s, "\xEF\xBB\xBF"s + "0xabcdef01", "ABCD\\\nEF01\n"s, "abcd\u00A0ef01"s,
        "\xFF\xFE"s + "a\0b\0c\0d\0e\0f\0"s + "0\0"s + "1\0\r\0\n\0"s}) {
    CAPTURE(text);
    CHECK(sum_of_files(text, "ff", {"--variant", "serial-ripple"}) == "abcdf000");
  }
}

TEST_CASE("the longer file sets the size at four bits a digit") {
  const Outcome outcome = run_on_files("7", "0x00 fff\n");
  CHECK(outcome.status == 0);
  CHECK(outcome.of("stepwise").problem.size("bits") == 20);
  CHECK_FALSE(outcome.of("stepwise").problem.has("pattern"));
}

TEST_CASE("a bad digit is named by file and line and column") {
  CHECK(refusal(run_on_files("12", "0x12\r\n34 5g6")) ==
        Containing("b.hex, line 2, column 5: 'g' is not a hex"));
  CHECK(refusal(run_on_files("\u00A01\u00E9", "1")) ==
        Containing("a.hex, line 1, column 3: '\u00E9'"));
  CHECK(refusal(run_on_files("1\x1B", "1")) == Containing("control character 0x1b"));
  CHECK(refusal(run_on_files("-1f", "1")) == Containing("negative"));
  CHECK(refusal(run_on_files("0x1f 0x20", "1")) == Containing("one number"));
}

TEST_CASE("a file without digits is refused") {
  for (const char* text : {"", " \n", "0x\n"}) {
    CHECK(refusal(run_on_files(text, "1")) == Containing("a.hex has no hex digits"));
  }
}

TEST_CASE("options that contradict the files are refused") {
  CHECK(refusal(run_on_files("12", "3", {"--bits", "4"})) == Containing("set --bits to 8"));
  CHECK(run_on_files("12", "3", {"--bits", "8"}).status == 0);
  CHECK(refusal(run_on_files("12", "3", {"--pattern", "ones"})) == Containing("--pattern"));
  const TemporaryFolder folder;
  CHECK(refusal(run_exercise("cla", "cpu", {"--input-a", folder.write("a.hex", "1")})) ==
        Containing("--input-b is missing"));
}

TEST_CASE("an output that cannot hold the sum is refused before the run") {
  const auto refusal_of = [](const Arguments& arguments) {
    return refusal(run_exercise("cla", "cpu", arguments));
  };
  CHECK(refusal_of({"--output", "s.hex", "--bits", "8,16"}) == Containing("one sum"));
  CHECK(refusal_of({"--output", "s.hex", "--variant", "floor"}) == Containing("needs an adder"));
  CHECK(refusal_of({"--output", "absent/s.hex"}) == Containing("absent/s.hex"));
  CHECK(refusal(run_on_files("1", "2", {"--output", "./b.hex"})) ==
        Containing("replace --input-b"));
}

TEST_CASE("the sum is printed once however many adders ran") {
  const std::string out =
      run_on_files("abcdef", "1", {"--output", "-", "--cuda-block", "32,64"}).out;
  CHECK(out == "abcdf0\n");
}

TEST_CASE("a check of files uses them and writes no sum") {
  const TemporaryFolder folder;
  const Outcome outcome = run_on_files("fff", "1", {"--check", "--output", folder / "sum.hex"});
  CHECK_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.of("stepwise").problem.size("bits") == 12);
  CHECK_FALSE(std::filesystem::exists(folder / "sum.hex"));
}

}  // namespace
}  // namespace cla::tests

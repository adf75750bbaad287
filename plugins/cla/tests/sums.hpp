#pragma once

#include <gpuhost/files.hpp>
#include <gpuhost/testing.hpp>

#include <algorithm>

namespace cla::tests {

using namespace gpuhost;
using namespace gpuhost::testing;

inline std::string contents_of(const std::string& path) { return read_file(path, 1 << 28); }

inline std::string padded(const std::string& hex, std::size_t digits) {
  return std::string(digits - hex.size(), '0') + hex;
}

inline std::string without_leading_zeros(const std::string& hex) {
  return hex.substr(std::min(hex.find_first_not_of('0'), hex.size() - 1));
}

// Every adder must be verified, and this is the sum that they all gave. Starting a GPU is slow, so
// most tests pin the reference down on the CPU, and sweeps compare the GPU's sums with it.
inline std::string sum_of(Arguments arguments, const std::string& backend = "cpu") {
  const TemporaryFolder folder;
  arguments.insert(arguments.end(), {"--output", folder / "sum.hex", "--samples", "1"});
  const Outcome outcome = run_exercise("cla", backend, arguments);
  REQUIRE_MESSAGE(outcome.status == 0, outcome.out << outcome.err);
  const std::string sum = contents_of(folder / "sum.hex");
  REQUIRE(sum.ends_with('\n'));
  return sum.substr(0, sum.size() - 1);
}

inline std::string sum_of_files(const std::string& a, const std::string& b, Arguments more = {},
                                const std::string& backend = "cpu") {
  const TemporaryFolder folder;
  more.insert(more.end(),
              {"--input-a", folder.write("a.hex", a), "--input-b", folder.write("b.hex", b)});
  return sum_of(more, backend);
}

}  // namespace cla::tests

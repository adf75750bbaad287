#pragma once

#include "../occurrences.hpp"

#include <gpuhost/files.hpp>
#include <gpuhost/testing.hpp>

#include <filesystem>

namespace teaching {

using gpuhost::testing::occurrences;

inline std::string contents(const std::string& path) { return gpuhost::read_file(path, 1 << 28); }

// An optional module may have been built on a machine that has libraries which this one lacks.
inline bool can_load(const std::string& module) {
  using namespace gpuhost::testing;
  const auto path = std::filesystem::path(executable()).parent_path() / "../lib/gpuhost" / module;
  const Outcome libraries = run_command({"ldd", path});
  return libraries.status == 0 && occurrences(libraries.out, "not found") == 0;
}

inline std::string scale_folder() {
  return gpuhost::testing::source_folder() + "/tests/teaching/scale";
}

// The learner's file of `scale`, with this as the kernel's body.
inline std::string kernels_with(const std::string& body, const std::string& before = "") {
  return "#include \"kernels.hpp\"\n" + before +
         "\n__global__ void scale(const int* in, int* out, int n) {\n"
         "  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n  " +
         body +
         "\n}\n"
         "void launch_scale(const int* in, int* out, int n, unsigned blocks, unsigned threads) {\n"
         "  scale<<<blocks, threads>>>(in, out, n);\n}\n";
}

inline const std::string right_body = "if (i < n) out[i] = factor * in[i] + OFFSET;";

inline std::string pair_folder() {
  return gpuhost::testing::source_folder() + "/tests/teaching/pair";
}

// The solution of `pair`, with the first of each of these texts replaced.
inline std::string pair_with(const std::vector<std::pair<std::string, std::string>>& edits = {}) {
  std::string text = contents(pair_folder() + "/kernels.cu");
  for (const auto& [old_text, new_text] : edits) {
    REQUIRE(text.find(old_text) != std::string::npos);
    text.replace(text.find(old_text), old_text.size(), new_text);
  }
  return text;
}

inline const std::string plain_store = "if (i < n) out[i] = 2 * in[i];";
inline const std::string plain_launch = "plain<<<blocks_of_64(n), 64>>>(in, out, n);";
inline const std::string first_line = "#include \"kernels.hpp\"";

}  // namespace teaching

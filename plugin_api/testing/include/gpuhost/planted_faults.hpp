// For a plugin's suite: its own kernels with faults planted in them, as a file for --with.
//
//   const PlantedFaults faults("plugins/blur/kernels.cu", {{"i < n", "i + 1 < n"}});
//   CHECK(run_exercise("blur", "cpu", {"--with", faults.path()}).status == 1);
#pragma once

#include <gpuhost/files.hpp>
#include <gpuhost/testing.hpp>

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

namespace gpuhost::testing {

class PlantedFaults {
 public:
  struct Edit {
    std::string correct;
    std::string faulty;
  };

  // `file` is below source_folder(). Each edit replaces the first place that has its correct text,
  // and the test ends if there is none.
  PlantedFaults(const std::string& file, const std::vector<Edit>& edits) {
    std::string source = read_file(source_folder() + "/" + file, 1 << 20);
    for (const Edit& edit : edits) {
      const std::size_t at = source.find(edit.correct);
      REQUIRE_MESSAGE(at != std::string::npos, edit.correct);
      source.replace(at, edit.correct.size(), edit.faulty);
    }
    path_ = folder_.write(std::filesystem::path(file).filename().string(), source);
  }

  const std::string& path() const { return path_; }

 private:
  TemporaryFolder folder_;
  std::string path_;
};

}  // namespace gpuhost::testing

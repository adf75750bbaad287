// Writes the result of the first verified case as a .npy file, if the user has asked for one.
//
//   describe   d.output_file("output", "gets y, as .npy");
//   setup      result_ = gpuhost::OutputArray(problem);
//   verify     if (verdict.expect_equal(y_, expected_)) result_.keep(y_, shape_);
//   conclude   result_.write(conclusion);
//
// The values are kept in `verify`, because a `cross_check` overwrites them before `conclude`.
#pragma once

#include <gpuhost/arrays.hpp>
#include <gpuhost/buffer.hpp>
#include <gpuhost/conclusion.hpp>
#include <gpuhost/error.hpp>
#include <gpuhost/matrix_shape.hpp>
#include <gpuhost/problem.hpp>

#include <functional>
#include <optional>
#include <string>

namespace gpuhost {

class OutputArray {
 public:
  OutputArray() = default;
  explicit OutputArray(const Problem& problem, const std::string& option = "output")
      : option_(option), path_(problem.has(option) ? problem.text(option) : "") {
    if (path_ == "-") {
      throw InputError("--" + option + " writes binary .npy, so it needs a file's name, not '-'");
    }
  }

  // Without a shape the result is a vector. Nothing is copied unless a file is still to be written.
  template <class T>
  void keep(const Buffer<T>& result, std::optional<MatrixShape> shape = {}) {
    if (path_.empty()) return;
    write_kept_ = [values = result.read(), shape](const std::string& path) {
      shape ? write_npy(path, values, *shape) : write_npy(path, values);
    };
  }

  void write(Conclusion& conclusion) {
    const CaseResult& result = conclusion.result();
    if (result.kind == VariantKind::limit) {
      if (path_.empty()) return;
      conclusion.warn("--" + option_ + " gets nothing from '" + result.variant +
                      "', which only shows a limit");
    } else if (write_kept_) {
      if (conclusion.first_time(option_)) write_kept_(path_);
      *this = {};
    }
  }

 private:
  std::string option_;
  std::string path_;
  std::function<void(const std::string&)> write_kept_;
};

}  // namespace gpuhost

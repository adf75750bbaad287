// Sizes of a problem with several sides. --n is the side of a square, and each side also has an
// option of its own, which wins: `--n 1024,2048` is two squares, and `--n 1024 --rows 3` is 3 rows
// of 1,024. A side that was not given is absent from the parameters, so read it with `side`.
//
//   describe   d.size("n", 4096, "rows and columns");
//              gpuhost::add_rows_and_columns(d);
//              d.needs_memory(gpuhost::bytes_an_element<12, 8>);
//   plan       gpuhost::plan_rows_and_columns(plan, "input");
//   setup      shape_ = gpuhost::shape_of(problem);
//
// Give every check case and grading case the same options, such as all the sides, since they share
// one table.
#pragma once

#include <gpuhost/arrays.hpp>
#include <gpuhost/description.hpp>
#include <gpuhost/matrix_shape.hpp>
#include <gpuhost/plan.hpp>
#include <gpuhost/text.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuhost {

// Declares a side that follows --n unless it is given.
inline Option add_side(Description& d, std::string name, std::string help) {
  return d.size(std::move(name), 1, std::move(help)).default_text("--n");
}

// For `plan`, in place of plan_matrices. A file's shape wins over the sides' options, and those
// over --n. Where --n is itself one of the sides, as among a product's m, n and k, list it too.
inline void plan_sides(Plan& plan, const std::vector<std::string>& sides,
                       const std::vector<MatrixOptions>& files = {}) {
  for (const std::string& name : sides) {
    if (name != "n") plan.set_default(name, {});
  }
  plan_matrices(plan, files);

  std::vector<std::string> options;
  for (const std::string& name : sides) {
    if (name == "n" || plan.values(name).empty()) return;
    options.push_back("--" + name);
  }
  if (plan.given("n")) plan.warn("--n is ignored, since " + list_of(options) + " are set");
  plan.set("n", {});
}

inline std::size_t side(const Parameters& parameters, std::string_view name) {
  return parameters.size(parameters.has(name) ? name : "n");
}

// The rest is for the usual sides, --rows and --columns.

inline void add_rows_and_columns(Description& d) {
  add_side(d, "rows", "rows of the matrix");
  add_side(d, "columns", "columns of the matrix");
}

// `file` is the input_file option that holds the matrix.
inline void plan_rows_and_columns(Plan& plan, const std::string& file) {
  plan_sides(plan, {"rows", "columns"}, {{file, "rows", "columns"}});
}

inline MatrixShape shape_of(const Parameters& parameters) {
  return {side(parameters, "rows"), side(parameters, "columns")};
}

// An estimate for needs_memory, from the bytes that each element of the matrix takes.
template <int setup, int buffers>
MemoryNeed bytes_an_element(const Parameters& parameters) {
  const MatrixShape shape = shape_of(parameters);
  const double count = static_cast<double>(shape.rows) * static_cast<double>(shape.columns);
  return {.setup = setup * count, .buffers = buffers * count};
}

}  // namespace gpuhost

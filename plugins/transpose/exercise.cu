// The exercise: transpose a matrix of floats, by each rung of the ladder and by cuBLAS.
#include <gpuhost/cublas.hpp>
#include <gpuhost/exercise.hpp>
#include <gpuhost/limits.hpp>
#include <gpuhost/output_array.hpp>
#include <gpuhost/sides.hpp>
#include <gpuhost/tile_grid.hpp>

#include <cstddef>
#include <vector>

#include "kernels.cuh"
#include "reference.hpp"
#include "tuned.hpp"

namespace transpose {
namespace {

using Kernel = void(const float* in, float* out, std::size_t rows, std::size_t columns);
using gpuhost::Counts;

class Transpose final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("transpose a matrix of floats, as a lesson in coalescing and bank conflicts");
    d.size("n", 4096, "rows and columns of a square matrix").on_cpu(1024);
    gpuhost::add_rows_and_columns(d);
    d.input_file("input", "the matrix: .npy, .raw, text or CSV; sets --rows and --columns");
    d.output_file("output", "gets the transpose, as .npy");
    d.needs_memory(gpuhost::bytes_an_element<8, 12>);
    d.define("TILE_ROWS", 64, {32, 64, 128}, "rows of a tile");
    d.define("TILE_COLUMNS", 64, {32, 64, 128}, "columns of a tile");
    d.define("THREADS", 512, {256, 512, 1024}, "threads in a block");

    d.variant("naive", "reads along rows and writes down columns")
        .takes({})
        .runs(&Transpose::rung, transpose_naive);
    d.variant("tiled", "turns each tile in shared memory, and writes along rows")
        .takes({})
        .runs(&Transpose::rung, transpose_tiled)
        .verifies(&Transpose::verify_tiled);
    d.variant("padded", "the same with longer rows in the tile, and no bank conflict")
        .takes({})
        .runs(&Transpose::rung, transpose_padded)
        .verifies(&Transpose::verify_padded);
    d.variant("tuned", "larger tiles, in an order that suits DRAM; writes whole sectors")
        .tuned()
        .takes({"TILE_ROWS", "TILE_COLUMNS", "THREADS"})
        .runs(&Transpose::tuned);
    d.variant("cublas", "cublasSgeam")
        .peer()
        .needs_gpu()
        .skip_if(gpuhost::why_no_cublas)
        .runs(&Transpose::cublas);
    gpuhost::add_copy_limit(d, &Transpose::in_, &Transpose::out_);

    // None is square or fills its last tiles. Between them they reach each of the tuned kernels.
    d.check_case({{"rows", 133}, {"columns", 70}});
    d.check_case({{"rows", 40}, {"columns", 67}});
    d.check_case({{"rows", 3}, {"columns", 600}});
    d.check_case({{"rows", 300}, {"columns", 6}});
    d.grading_case({{"rows", 1}, {"columns", 1}});
    d.grading_case({{"rows", 5}, {"columns", 301}});
    d.grading_case({{"rows", 301}, {"columns", 5}});
    d.grading_case({{"rows", 515}, {"columns", 333}});
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override { gpuhost::plan_rows_and_columns(plan, "input"); }

  void adjust(gpuhost::Case& c) override {
    const gpuhost::Parameters& p = c.parameters();
    if (!p.has("THREADS")) return;
    const auto rows = p.integer("TILE_ROWS");
    if (p.integer("THREADS") < 8 * rows) c.skip("THREADS must be at least 8 times TILE_ROWS");
    if (rows * p.integer("TILE_COLUMNS") > 8192) c.skip("the tile does not fit in shared memory");
  }

  void setup(const gpuhost::Problem& problem) override {
    shape_ = gpuhost::shape_of(problem);
    host_in_ = problem.has("input") ? gpuhost::read_matrix<float>(problem.text("input"))
                                    : distinct_floats(shape_.count(), problem.random("in"));
    host_expected_ = transposed(host_in_, shape_);
    result_ = gpuhost::OutputArray(problem);
  }

  void allocate(gpuhost::Device& device) override {
    in_ = device.input("in", host_in_, shape_);
    out_ = device.output<float>("out", turned_shape());
    expected_ = device.reference("expected", host_expected_);
  }

  void verify(gpuhost::Verdict& verdict) override {
    if (verdict.expect_equal(out_, expected_)) result_.keep(out_, turned_shape());
  }

  void conclude(gpuhost::Conclusion& conclusion) override { result_.write(conclusion); }

 private:
  gpuhost::MatrixShape turned_shape() const { return {shape_.columns, shape_.rows}; }

  void rung(Kernel* kernel) {
    const dim3 grid = gpuhost::tile_grid(shape_, {tile_side, tile_side});
    const dim3 block(tile_side, block_height);
    kernel<<<grid, block>>>(in_.data(), out_.data(), shape_.rows, shape_.columns);
  }

  void tuned() { launch_tuned(in_.data(), out_.data(), shape_.rows, shape_.columns); }

  // Sgeam gives alpha * A^T + beta * B, and does not read B where beta is 0. It stores matrices by
  // columns, so it sees both of ours transposed, which comes to the same.
  void cublas() {
    [[maybe_unused]] const float alpha = 1, beta = 0;
    GPUHOST_CUBLAS(cublasSgeam_64, CUBLAS_OP_T, CUBLAS_OP_N, shape_.rows, shape_.columns, &alpha,
                   in_.data(), shape_.columns, &beta, out_.data(), shape_.rows, out_.data(),
                   shape_.rows);
  }

  // Each rung is a lesson, so the right result by another way is not enough. Adjacent floats that
  // start in the middle of a sector touch one more than the ideal, which at worst doubles it.
  void verify_tiled(gpuhost::Verdict& verdict) {
    verify(verdict);
    verdict.require("uses shared memory", [](const Counts& c) { return c.shared_requests > 0; });
    verdict.require("reads and writes along rows",
                    [](const Counts& c) { return c.sectors <= 2 * c.ideal_sectors; });
  }

  void verify_padded(gpuhost::Verdict& verdict) {
    verify_tiled(verdict);
    verdict.require("has no bank conflict",
                    [](const Counts& c) { return c.wavefronts == c.ideal_wavefronts; });
  }

  gpuhost::MatrixShape shape_;
  std::vector<float> host_in_, host_expected_;
  gpuhost::Buffer<float> in_, out_, expected_;
  gpuhost::OutputArray result_;
};

}  // namespace
}  // namespace transpose

GPUHOST_PLUGIN("transpose", transpose::Transpose)

// The exercise: c = a * b in float or in bf16, by each rung of the two ladders and by cuBLAS.
#include <gpuhost/exercise.hpp>
#include <gpuhost/output_array.hpp>
#include <gpuhost/sides.hpp>
#include <gpuhost/tile_grid.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "bf16/launch.hpp"
#include "bf16/tuned.hpp"
#include "cublas.cuh"
#include "float/launch.hpp"
#include "float/limit.cuh"
#include "kernels.cuh"
#include "matrices.cuh"
#include "reference.hpp"

namespace matmul {
namespace {

using Kernel = void(Product);
using gpuhost::Counts;

// What each float rung adds, in the ladder's order.
enum class Lesson { none, coalescing, shared_tiles, register_tiles, wide_loads };

// The host holds the factors of both tests and a copy on its way, and likewise the results.
// The device holds both results, and `tuned` may add a packed copy of the factors.
gpuhost::MemoryNeed memory_need(const gpuhost::Parameters& p) {
  const auto side = [&p](const char* name) { return static_cast<double>(gpuhost::side(p, name)); };
  const double factors = (side("m") + side("n")) * side("k");
  const double elements = factors + side("m") * side("n");
  const double rows = p.has("input-a") ? side("m") : std::min(side("m"), 31.0);
  const double reference = 16 * rows * side("n");
  return {.setup = 12 * elements + reference + 4 * side("k"),
          .buffers = (p.text("type") == "bf16" ? 2 : 4) * 2 * elements};
}

class Matmul final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    constexpr double longest = 0x1p31 - 1;
    d.summary("multiply two matrices, in float or on tensor cores");
    d.choice("type", {"float", "bf16"}, "of all three matrices; the sums are made in float");
    d.size("n", 4096, "columns of b and c, and any side not given").on_cpu(512).at_most(longest);
    gpuhost::add_side(d, "m", "rows of a and c").at_most(longest);
    gpuhost::add_side(d, "k", "columns of a and rows of b").at_most(longest);
    d.input_file("input-a", "a as .npy or CSV; sets --m and --k").together_with("input-b");
    d.input_file("input-b", "b likewise, as k rows of n for either type; sets --n");
    d.output_file("output", "gets c, as .npy");
    d.choice("tile", {"auto", "large", "medium", "square", "small", "wide", "tall"},
             "float: the shape of tuned's tiles")
        .for_launch();
    d.define("LARGE_ROWS", 16, {8, 16}, "float: rows of a thread's 128 sums in a large tile");
    d.define("LARGE_STAGES", 4, {2, 3, 4}, "float: steps of a large tile in shared memory");
    d.define("MEDIUM_SLICES", 2, {1, 2}, "float: sets of warps that share a medium tile");
    d.define("BF16_WIDTH", 0, {0, 64, 128, 192, 224, 256}, "bf16: a tile's columns; 0 is auto");
    d.define("BF16_STAGES", 16, {2, 3, 4, 16}, "bf16: the most stages in shared memory");
    d.define("BF16_BAND", 16, {2, 4, 8, 16, 32}, "bf16: rows of tiles that are worked on together");
    d.define("BF16_LEAD", 3, {0, 1, 2, 3}, "bf16: steps by which one consumer finishes first");
    d.needs_memory(memory_need);

    const auto rung = [&d](const char* name, const char* help, Kernel* kernel, Lesson lesson) {
      return d.variant(name, help)
          .takes({})
          .runs(&Matmul::rung, kernel, lesson)
          .verifies(&Matmul::verify_rung, lesson);
    };
    rung("naive", "a thread for each element", matmul_naive, Lesson::none);
    rung("coalesced", "a warp goes along a row", matmul_coalesced, Lesson::coalescing);
    rung("shared-tiles", "tiles in shared memory", matmul_shared_tiles, Lesson::shared_tiles);
    rung("register-tiles", "8 x 8 sums a thread", matmul_register_tiles, Lesson::register_tiles);
    rung("wide-loads", "loads of 16 bytes", matmul_wide_loads, Lesson::wide_loads);
    const auto tensor_rung = [&d](const char* name, const char* help, auto* launch) {
      return d.variant(name, help)
          .takes({})
          .needs_nvcc()
          .skip_if([] { return bf16::why_no_tensor_cores(); })
          .runs([launch](Matmul& self) { launch(self.bf16s_.product()); })
          .verifies(&Matmul::verify_tensor_rung);
    };
    tensor_rung("wmma", "bf16: tensor cores through nvcuda::wmma", bf16::launch_wmma);
    tensor_rung("mma", "bf16: mma and ldmatrix, with asynchronous copies", bf16::launch_mma);
    d.variant("tuned", "float: a pipeline, on tiles that suit the sides; bf16: wgmma and TMA")
        .tuned()
        .takes({"tile", "LARGE_ROWS", "LARGE_STAGES", "MEDIUM_SLICES", "BF16_WIDTH", "BF16_STAGES",
                "BF16_BAND", "BF16_LEAD"})
        .needs_nvcc()
        .allocates(&Matmul::allocate_tuned)
        .runs([](Matmul& self) { self.prepared_(); });
    d.variant("cublas", "the fastest of the kernels that cuBLAS suggests, without TF32")
        .peer()
        .needs_gpu()
        .skip_if(gpuhost::why_no_cublas)
        .allocates(&Matmul::allocate_cublas)
        .runs([](Matmul& self) { self.prepared_(); });
    d.variant("fma", "float: only the multiply-adds, on registers")
        .limit()
        .runs([](Matmul& self) { self.limit_.launch(); })
        .verifies([](Matmul& self, gpuhost::Verdict& verdict) { self.limit_.verify(verdict); })
        .cross_checks([](Matmul&) {});

    // Tiles reach past all three edges. In some cases the rows allow wide loads.
    d.check_case({{"type", "float"}, {"m", 133}, {"n", 35}, {"k", 41}, {"tile", "large"}});
    d.check_case({{"type", "float"}, {"m", 69}, {"n", 132}, {"k", 72}, {"tile", "medium"}});
    d.check_case({{"type", "float"}, {"m", 1}, {"n", 35}, {"k", 301}, {"tile", "auto"}});
    d.check_case({{"type", "bf16"}, {"m", 133}, {"n", 35}, {"k", 41}, {"tile", "auto"}});
    d.check_case({{"type", "bf16"}, {"m", 37}, {"n", 136}, {"k", 136}, {"tile", "auto"}});
    d.check_case({{"type", "bf16"}, {"m", 69}, {"n", 24}, {"k", 1096}, {"tile", "auto"}});
    for (const char* type : {"float", "bf16"}) {
      d.grading_case({{"type", type}, {"m", 1}, {"n", 1}, {"k", 1}});
      d.grading_case({{"type", type}, {"m", 133}, {"n", 259}, {"k", 41}});
      d.grading_case({{"type", type}, {"m", 37}, {"n", 132}, {"k", 104}});
      d.grading_case({{"type", type}, {"m", 256}, {"n", 128}, {"k", 160}});
    }
    d.require_kernels();
  }

  void plan(gpuhost::Plan& plan) override {
    gpuhost::plan_sides(plan, {"m", "n", "k"}, {{"input-a", "m", "k"}, {"input-b", "k", "n"}});

    // Each type has its own things to tune, and a search must not spend trials on the other's.
    const auto drop_unless = [&plan](const char* type, const std::vector<const char*>& options) {
      if (std::ranges::count(plan.values("type"), gpuhost::Value(type)) > 0) return;
      for (const char* option : options) plan.set(option, {});
    };
    drop_unless("float", {"tile", "LARGE_ROWS", "LARGE_STAGES", "MEDIUM_SLICES"});
    drop_unless("bf16", {"BF16_WIDTH", "BF16_STAGES", "BF16_BAND", "BF16_LEAD"});
  }

  void adjust(gpuhost::Case& planned) override {
    const std::string& variant = planned.variant();
    const std::string type = variant == "wmma" || variant == "mma" ? "bf16" : "float";
    if (variant != "tuned" && variant != "cublas" && planned.parameters().text("type") != type) {
      planned.skip("it is for --type " + type);
    }
  }

  void setup(const gpuhost::Problem& problem) override {
    f_.m = gpuhost::side(problem, "m");
    f_.n = problem.size("n");
    f_.k = gpuhost::side(problem, "k");
    f_.is_bf16 = problem.text("type") == "bf16";
    if (problem.has("input-a")) {
      f_.a = gpuhost::read_matrix<float>(problem.text("input-a"));
      f_.b = gpuhost::read_matrix<float>(problem.text("input-b"));
    }
    reference_ = reference_for(f_, problem.random("factors").next());
    exact_ = exact_product_like(f_, problem.random("exact").next());
    result_ = gpuhost::OutputArray(problem);
  }

  void allocate(gpuhost::Device& device) override {
    if (device.variant() == "fma") return limit_.allocate(device, f_.m * f_.n * f_.k);
    with_matrices([&](auto& matrices) { matrices.allocate(device, f_, exact_); });
  }

  void verify(gpuhost::Verdict& verdict) override {
    with_matrices([&](auto& matrices) { matrices.verify(verdict, reference_, result_); });
  }

  void cross_check(gpuhost::Trial& trial) override {
    with_matrices([&](auto& matrices) { matrices.cross_check(trial, exact_); });
  }

  void conclude(gpuhost::Conclusion& conclusion) override { result_.write(conclusion); }

 private:
  template <class Use>
  void with_matrices(const Use& use) {
#ifndef GPUHOST_CPU  // that back end has no bf16, and skips every variant that would need it
    if (f_.is_bf16) return use(bf16s_);
#endif
    use(floats_);
  }

  void rung(Kernel* kernel, Lesson lesson) {
    const bool is_small = lesson < Lesson::register_tiles;
    const std::size_t tile = is_small ? small_tile : large_tile;
    const int side = is_small ? small_tile : large_tile / per_thread;
    const dim3 grid = gpuhost::tile_grid({f_.m, f_.n}, {tile, tile});
    kernel<<<grid, dim3(side, side)>>>(floats_.product());
  }

  // Each rung is a lesson, so the right product by another way is not enough.
  void verify_rung(gpuhost::Verdict& verdict, Lesson lesson) {
    verify(verdict);
    if (lesson == Lesson::coalescing) {
      verdict.require("moves at most twice the ideal number of sectors",
                      [](const Counts& c) { return c.sectors <= 2 * c.ideal_sectors; });
    } else if (lesson >= Lesson::shared_tiles) {
      verdict.require("uses shared memory", [](const Counts& c) { return c.shared_requests > 0; });
    }

    // The other two show in the counts only where the tiles are full.
    if (lesson < Lesson::register_tiles || f_.m % 128 + f_.n % 128 + f_.k % 32 != 0) return;
    const std::size_t elements = f_.m * f_.n;
    verdict.require("makes at least 3 multiply-adds for each access to shared memory",
                    [terms = elements * f_.k](const Counts& c) {
                      return c.shared_requests > 0 && terms >= c.shared_requests * 32 * 3;
                    });
    if (lesson < Lesson::wide_loads) return;
    verdict.require("loads 16 bytes at a time from global memory", [elements](const Counts& c) {
      return c.global_requests <= (c.global_bytes - 4 * elements) / (32 * 16) + elements / 32;
    });
  }

  void verify_tensor_rung(gpuhost::Verdict& verdict) {
    verify(verdict);
    verdict.require("uses tensor cores and shared memory",
                    [](const Counts& c) { return c.tensor_products > 0 && c.shared_requests > 0; });
  }

  void allocate_tuned(gpuhost::Device& device) {
    prepared_ = f_.is_bf16 ? bf16::prepare_tuned(device, bf16s_.product())
                           : prepare_tuned(device, floats_.product(), device.launch().text("tile"));
  }

  void allocate_cublas(gpuhost::Device& device) {
    with_matrices([&](auto& matrices) { prepared_ = prepare_cublas(device, matrices.product()); });
  }

  Factors f_;
  Reference reference_;
  ExactProduct exact_;
  gpuhost::OutputArray result_;

  Matrices<float, Product> floats_;
  Matrices<__nv_bfloat16, bf16::Product> bf16s_;
  Call prepared_;  // the launch of `tuned` or of `cublas`
  MultiplyAdds limit_;
};

}  // namespace
}  // namespace matmul

GPUHOST_PLUGIN("matmul", matmul::Matmul)

// The exercise: c = a * b in float or in bf16, by each rung of the two ladders and by cuBLAS.
#include <gpuhost/exercise.hpp>
#include <gpuhost/result_file.hpp>
#include <gpuhost/sides.hpp>
#include <gpuhost/tile_grid.hpp>

#include <cstddef>
#include <functional>
#include <string>

#include "bf16/launch.hpp"
#include "cublas.cuh"
#include "float/launch.hpp"
#include "kernels.cuh"
#include "matrices.hpp"
#include "verify/factors.hpp"
#include "verify/techniques.hpp"

namespace matmul {
namespace {

using Kernel = void(Product);
using TensorLaunch = void(const bf16::Product&);

// The host holds the factors of both tests and a copy on its way, and likewise the results.
// On the device, `tuned` may add a packed copy of the factors.
gpuhost::MemoryNeed memory_need(const gpuhost::Parameters& p) {
  const auto side = [&p](const char* name) { return static_cast<double>(gpuhost::side(p, name)); };
  const double factors = (side("m") + side("n")) * side("k");
  const double elements = factors + side("m") * side("n");
  const double reference = p.has("input-a") ? 8 * side("m") * side("n") : 0;
  return {.setup = 12 * elements + reference + 12 * side("k"),
          .buffers = (p.text("type") == "bf16" ? 2 : 4) * (elements + factors)};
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
    d.choice("tile", {"auto", "large", "medium", "small", "wide", "tall"}, "of tuned, in float")
        .for_launch();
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
    const auto tensor_rung = [&d](const char* name, const char* help, TensorLaunch* launch) {
      return d.variant(name, help)
          .takes({})
          .needs_nvcc()
          .skip_if([] { return bf16::why_no_tensor_cores(); })
          .runs([launch](Matmul& self) { launch(self.in_bf16()); });
    };
    tensor_rung("wmma", "bf16: tensor cores through nvcuda::wmma", bf16::launch_wmma);
    tensor_rung("mma", "bf16: mma and ldmatrix, with asynchronous copies", bf16::launch_mma);
    d.variant("tuned", "float: a pipeline, on tiles that suit the sides; bf16: wgmma and TMA")
        .tuned()
        .takes({"tile"})
        .needs_nvcc()
        .allocates(&Matmul::allocate_tuned)
        .runs([](Matmul& self) { self.tuned_(); });
    d.variant("cublas", "cublasGemmEx, without TF32")
        .peer()
        .needs_gpu()
        .skip_if(gpuhost::why_no_cublas)
        .allocates([](Matmul&, gpuhost::Device& device) { set_up_cublas(device); })
        .runs(&Matmul::cublas);
    d.variant("fma", "float: only the multiply-adds, on registers")
        .limit()
        .runs([](Matmul& self) { self.limit_.launch(); })
        .verifies([](Matmul& self, gpuhost::Verdict& verdict) { self.limit_.verify(verdict); })
        .cross_checks([](Matmul&) {});

    // Each has tiles that reach past all three edges. In some, the rows allow wide loads.
    d.check_case({{"type", "float"}, {"m", 133}, {"n", 35}, {"k", 41}, {"tile", "large"}});
    d.check_case({{"type", "float"}, {"m", 69}, {"n", 132}, {"k", 72}, {"tile", "medium"}});
    d.check_case({{"type", "bf16"}, {"m", 133}, {"n", 35}, {"k", 41}, {"tile", "auto"}});
    d.check_case({{"type", "bf16"}, {"m", 37}, {"n", 136}, {"k", 136}, {"tile", "auto"}});
    d.grading_case({{"m", 1}, {"n", 1}, {"k", 1}});
    d.grading_case({{"m", 133}, {"n", 259}, {"k", 41}});
    d.grading_case({{"m", 37}, {"n", 132}, {"k", 100}});
    d.grading_case({{"m", 256}, {"n", 256}, {"k", 256}});
  }

  void plan(gpuhost::Plan& plan) override {
    gpuhost::plan_sides(plan, {"m", "n", "k"}, {{"input-a", "m", "k"}, {"input-b", "k", "n"}});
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
      reference_ = Reference::of(f_);
    } else {
      reference_ = Reference::of_random(f_, problem.random("factors").next());
    }
    exact_ = exact_product_like(f_, problem.random("exact").next());
    result_ = gpuhost::ResultFile(problem);
  }

  void allocate(gpuhost::Device& device) override {
    const std::size_t terms = f_.m * f_.n * f_.k;
    if (device.variant() == "fma") {
      limit_ = MultiplyAdds(device, terms);
      return;
    }
    matrices_ = Matrices(device, f_);
    using gpuhost::Arithmetic;
    device.count_flops(2 * terms, f_.is_bf16 ? Arithmetic::tensor : Arithmetic::fp32);
  }

  void verify(gpuhost::Verdict& verdict) override {
    matrices_.verify(verdict, reference_, result_);
  }

  void cross_check(gpuhost::Trial& trial) override { matrices_.cross_check(trial, exact_); }
  void conclude(gpuhost::Conclusion& conclusion) override { result_.write(conclusion); }

 private:
  void rung(Kernel* kernel, Lesson lesson) {
    const bool is_small = lesson < Lesson::register_tiles;
    const int tile = is_small ? small_tile : large_tile;
    const int side = is_small ? small_tile : large_tile / per_thread;
    kernel<<<gpuhost::tile_grid({f_.m, f_.n}, {tile, tile}), dim3(side, side)>>>(in_float());
  }

  void verify_rung(gpuhost::Verdict& verdict, Lesson lesson) {
    verify(verdict);
    require_lesson(verdict, lesson, f_);
  }

  void allocate_tuned(gpuhost::Device& device) {
    tuned_ = f_.is_bf16 ? bf16::prepare_tuned(device, in_bf16())
                        : prepare_tuned(device, in_float(), device.launch().text("tile"));
  }

  void cublas() { f_.is_bf16 ? launch_cublas(in_bf16()) : launch_cublas(in_float()); }

  Product in_float() const { return matrices_.product<Product>(); }
  bf16::Product in_bf16() const { return matrices_.product<bf16::Product>(); }

  Factors f_;
  Reference reference_;
  ExactProduct exact_;
  gpuhost::ResultFile result_;

  Matrices matrices_;
  std::function<void()> tuned_;
  MultiplyAdds limit_;
};

}  // namespace
}  // namespace matmul

GPUHOST_PLUGIN("matmul", matmul::Matmul)

// y = x, the one problem that suits every element type, and the ways to get it wrong.
#include <gpuhost/exercise.hpp>

#include <cmath>
#include <cstring>
#include <limits>

namespace {

enum class Mistake {
  none,
  idle,
  zeros,
  nan,
  infinity,
  one_value,
  skips_tail,
  one_block,
  skips_first_thread,
  only_first_thread,
  skips_last_lane,
  skips_stretch,
  no_bounds_check,
  one_past,
  one_before,
  past_input,
  changes_input,
  right_once,
  wrong_once
};

constexpr std::pair<const char*, Mistake> mistakes[] = {
    {"right", Mistake::none},
    {"idle", Mistake::idle},  // straight after `right`, whose answer must not stay in place
    {"zeros", Mistake::zeros},
    {"nan", Mistake::nan},
    {"infinity", Mistake::infinity},
    {"one-value", Mistake::one_value},
    {"skips-tail", Mistake::skips_tail},
    {"one-block", Mistake::one_block},
    {"skips-first-thread", Mistake::skips_first_thread},
    {"only-first-thread", Mistake::only_first_thread},
    {"skips-last-lane", Mistake::skips_last_lane},
    {"skips-stretch", Mistake::skips_stretch},
    {"no-bounds-check", Mistake::no_bounds_check},
    {"one-past", Mistake::one_past},
    {"one-before", Mistake::one_before},
    {"past-input", Mistake::past_input},
    {"changes-input", Mistake::changes_input},
    {"right-once", Mistake::right_once},
    {"wrong-once", Mistake::wrong_once},
    {"right-again", Mistake::none}};

constexpr int count = 1000;  // three blocks of 256 and a part

template <class Scalar>
struct Job {
  Mistake mistake;
  int run;
  int lanes;
  Scalar* x;
  Scalar* y;
};

__host__ __device__ bool is_skipped(Mistake mistake, int run, int i) {
  switch (mistake) {
    case Mistake::idle:
      return true;
    case Mistake::skips_tail:
      return i >= 768;
    case Mistake::one_block:
      return i >= 256;
    case Mistake::skips_first_thread:
      return i % 256 == 0;
    case Mistake::only_first_thread:
      return i % 256 != 0;
    case Mistake::skips_last_lane:
      return i % 32 == 31;
    case Mistake::skips_stretch:
      return i >= 300 && i < 310;
    case Mistake::right_once:
      return run > 1;
    default:
      return false;
  }
}

// A mistake in one place is made in the last lane of element 7.
template <class Scalar>
__host__ __device__ void copy_element(Job<Scalar> job, int i) {
  using Limits = std::numeric_limits<Scalar>;
  const auto [mistake, run, lanes, x, y] = job;
  if (i >= count && mistake != Mistake::no_bounds_check) return;
  if (is_skipped(mistake, run, i)) return;
  const int last = (i + 1) * lanes - 1;
  if (i == 7 && mistake == Mistake::changes_input) x[last] = 0;
  for (int k = i * lanes; k <= last; ++k) y[k] = mistake == Mistake::zeros ? 0 : x[k];
  if (i != 7) return;
  if (mistake == Mistake::nan) y[last] = Limits::quiet_NaN();
  if (mistake == Mistake::infinity) y[last] = Limits::infinity();
  if (mistake == Mistake::one_value || (mistake == Mistake::wrong_once && run == 3)) y[last] = 111;
  if (mistake == Mistake::one_past) y[count * lanes] = 0;
  if (mistake == Mistake::one_before) y[-1] = 0;
  if (mistake == Mistake::past_input) x[count * lanes] = 0;
}

template <class Scalar>
__global__ void copy(Job<Scalar> job) {
  copy_element(job, blockIdx.x * blockDim.x + threadIdx.x);
}

struct Record {
  int key;
  int left;
  int right;
};

template <class T, class Scalar = T, int lanes = 1>
class CopyOf final : public gpuhost::Exercise {
 public:
  void setup(const gpuhost::Problem& problem) override {
    judge_ = problem.text("judge");
    const std::string fill = problem.text("fill");
    const std::uint64_t bits = fill.empty() ? 0 : std::stoull(fill, nullptr, 16);
    host_x_.resize(count);
    Scalar* const scalars = scalars_of(host_x_.data());
    for (int k = 0; k < count * lanes; ++k) {
      const int number = k / lanes % 50 + 1;
      scalars[k] = static_cast<Scalar>(number);
      if (!fill.empty()) std::memcpy(&scalars[k], &bits, sizeof(Scalar));
    }
  }

  void allocate(gpuhost::Device& device) override {
    on_host_ = device.variant().starts_with("host-");
    for (const auto& [name, mistake] : mistakes) {
      if (device.variant().substr(on_host_ ? 5 : 0) == name) mistake_ = mistake;
    }
    runs_ = 0;
    x_ = device.input("x", host_x_);
    y_ = device.output<T>("y", count);
    if (judge_ == "reference") expected_ = device.reference("expected", host_x_);
  }

  void launch(const gpuhost::Launch& /*launch*/) override {
    const Job<Scalar> job{mistake_, ++runs_, lanes, scalars_of(x_.data()), scalars_of(y_.data())};
    if (on_host_) {
      for (int i = 0; i < 4 * 256; ++i) copy_element(job, i);
    } else {
      copy<<<4, 256>>>(job);
    }
  }

  void verify(gpuhost::Verdict& verdict) override {
    if (judge_ == "equal") verdict.expect_equal(y_, host_x_);
    if (judge_ == "reference") verdict.expect_equal(y_, expected_);
    if (judge_ == "own") verify_naively(verdict);
    if constexpr (std::is_floating_point_v<Scalar>) {
      if (judge_ == "close") verdict.expect_close(y_, host_x_);
    }
  }

 private:
  static Scalar* scalars_of(T* elements) { return reinterpret_cast<Scalar*>(elements); }

  // It trusts the input as the kernel left it, and its test is false for NaN.
  void verify_naively(gpuhost::Verdict& verdict) {
    std::vector<T> x = x_.read();
    std::vector<T> y = y_.read();
    bool holds = true;
    for (int k = 0; k < count * lanes; ++k) {
      const double got = scalars_of(y.data())[k];
      if (std::abs(got - scalars_of(x.data())[k]) > 1e-3) holds = false;
    }
    verdict.expect(holds, "y is not x");
  }

  std::string judge_;
  Mistake mistake_ = Mistake::none;
  bool on_host_ = false;
  int runs_ = 0;
  std::vector<T> host_x_;
  gpuhost::Buffer<T> x_;
  gpuhost::Buffer<T> y_;
  gpuhost::Buffer<T> expected_;
};

class Copy final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.choice("type", {"float", "double", "float4", "int", "long", "byte", "record"}, "of x and y");
    d.choice("judge", {"equal", "close", "reference", "own"}, "how `verify` compares");
    d.text("fill", "", "the bits of every scalar, in hex; by default they count from 1 to 50");
    for (const auto& [name, mistake] : mistakes) d.variant(name, "");
    for (const auto& [name, mistake] : mistakes) {
      d.variant(std::string("host-") + name, "").on_host();
    }
  }

  void setup(const gpuhost::Problem& problem) override {
    const std::string type = problem.text("type");
    if (type == "float") typed_ = std::make_unique<CopyOf<float>>();
    if (type == "double") typed_ = std::make_unique<CopyOf<double>>();
    if (type == "float4") typed_ = std::make_unique<CopyOf<float4, float, 4>>();
    if (type == "int") typed_ = std::make_unique<CopyOf<int>>();
    if (type == "long") typed_ = std::make_unique<CopyOf<std::int64_t>>();
    if (type == "byte") typed_ = std::make_unique<CopyOf<std::uint8_t>>();
    if (type == "record") typed_ = std::make_unique<CopyOf<Record, int, 3>>();
    typed_->setup(problem);
  }

  void allocate(gpuhost::Device& device) override { typed_->allocate(device); }
  void launch(const gpuhost::Launch& launch) override { typed_->launch(launch); }
  void verify(gpuhost::Verdict& verdict) override { typed_->verify(verdict); }

 private:
  std::unique_ptr<gpuhost::Exercise> typed_;
};

}  // namespace

GPUHOST_PLUGIN("verdict-copy", Copy)

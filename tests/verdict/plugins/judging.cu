// y = x, as far off as the options say. Each variant is a way to write `verify`.
#include <gpuhost/exercise.hpp>

#include <cmath>

namespace {

constexpr int count = 1000;

__global__ void distort(const float* x, float* y, float factor, int steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = __int_as_float(__float_as_int(x[i] * factor) + steps);
}

__global__ void count_differences(const float* x, const float* y, int* differences) {
  *differences = 0;
  for (int i = 0; i < count; ++i) *differences += x[i] == y[i] ? 0 : 1;
}

__global__ void negate(float* y) {
  for (int i = 0; i < count; ++i) y[i] = -y[i];
}

class Judging final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.number("scale", 1, "x lies between this and twice as much");
    d.number("factor", 1, "the kernel multiplies by this");
    d.integer("steps", 0, "and then goes up by this many floats");
    d.number("absolute", 0, "tolerance");
    d.number("relative", 0, "tolerance");
    d.integer("ulps", 0, "tolerance");
    for (const char* name : {"close",
                             "close-to-doubles",
                             "figure",
                             "own-loop",
                             "on-device",
                             "in-place",
                             "written-part",
                             "whole-capacity",
                             "empty-verify",
                             "only-reads",
                             "only-true",
                             "reads-then-true",
                             "empty-range",
                             "empty-loop",
                             "empty-buffer",
                             "own-copy",
                             "itself",
                             "one-of-two",
                             "unread-accumulator",
                             "wrong-length"}) {
      d.variant(name, "");
    }
  }

  void setup(const gpuhost::Problem& problem) override {
    const auto scale = static_cast<float>(problem.number("scale"));
    host_x_.resize(count);
    for (int i = 0; i < count; ++i) host_x_[i] = scale * (1 + static_cast<float>(i) / 1024);
    tolerance_ = {problem.number("absolute"), problem.number("relative"),
                  static_cast<unsigned>(problem.integer("ulps"))};
    tolerance_.follows_data = tolerance_.absolute + tolerance_.relative + tolerance_.ulps == 0;
  }

  void allocate(gpuhost::Device& device) override {
    const std::string& variant = device.variant();
    const bool has_spare_room = variant == "written-part" || variant == "whole-capacity";
    x_ = device.input("x", host_x_);
    y_ = variant == "unread-accumulator"
             ? device.zeroed<float>("y", count)
             : device.output<float>("y", has_spare_room ? count + 24 : count);
    z_ = device.output<float>("z", variant == "one-of-two" ? count : 0);
    differences_ = device.scratch<int>("differences", 1);
  }

  void launch(const gpuhost::Launch& l) override {
    distort<<<4, 256>>>(x_.data(), y_.data(), static_cast<float>(l.number("factor")),
                        static_cast<int>(l.integer("steps")));
  }

  void verify(gpuhost::Verdict& v) override {
    const std::string& way = v.launch().variant;
    if (way == "close" || way == "one-of-two") v.expect_close(y_, host_x_, tolerance_);
    if (way == "close-to-doubles") {
      v.expect_close(y_, std::vector<double>(host_x_.begin(), host_x_.end()), tolerance_);
    }
    if (way == "figure") v.expect_close("y[0]", y_.read()[0], host_x_[0], tolerance_);
    if (way == "own-loop" || way == "whole-capacity") loop(v, y_.read(), count);
    if (way == "written-part") loop(v, y_.read(0, count), count);
    if (way == "on-device") compare_on_device(v);
    if (way == "in-place") compare_negated(v);
    if (way == "only-reads" || way == "reads-then-true") y_.read();
    if (way == "only-true" || way == "reads-then-true" || way == "unread-accumulator") {
      v.expect(true, "never shown");
    }
    if (way == "empty-range") loop(v, y_.read(0, 0), 0);
    if (way == "empty-loop") loop(v, y_.read(), 0);
    if (way == "empty-buffer") v.expect_equal(z_, std::vector<float>());
    if (way == "own-copy") v.expect_close(y_, y_.read());
    if (way == "itself") v.expect_equal(y_, y_);
    if (way == "wrong-length") v.expect_close(y_, std::vector<float>(count - 1));
  }

 private:
  void loop(gpuhost::Verdict& verdict, const std::vector<float>& y, int end) const {
    bool holds = true;
    for (int i = 0; i < end; ++i) {
      if (std::abs(y[i] - host_x_[i]) > 1e-3) holds = false;
    }
    verdict.expect(holds, "y is not x");
  }

  void compare_on_device(gpuhost::Verdict& verdict) const {
    count_differences<<<1, 1>>>(x_.data(), y_.data(), differences_.data());
    y_.read(0, 1);
    verdict.expect(differences_.read()[0] == 0, "y is not x");
  }

  // Like a `verify` that first sorts an output whose order is free.
  void compare_negated(gpuhost::Verdict& verdict) const {
    negate<<<1, 1>>>(y_.data());
    std::vector<float> expected = host_x_;
    for (float& value : expected) value = -value;
    verdict.expect_equal(y_, expected);
  }

  std::vector<float> host_x_;
  gpuhost::Tolerance tolerance_;
  gpuhost::Buffer<float> x_;
  gpuhost::Buffer<float> y_;
  gpuhost::Buffer<float> z_;
  gpuhost::Buffer<int> differences_;
};

}  // namespace

GPUHOST_PLUGIN("verdict-judging", Judging)

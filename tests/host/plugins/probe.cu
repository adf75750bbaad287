// Shows the tests what the host does: it reports its stages as metrics, and misbehaves on request.
#include <gpuhost/exercise.hpp>

#include <unistd.h>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <thread>

namespace {

__global__ void scale(const int* x, int* y, std::size_t n, int factor) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * factor;
}

// Indexing by data forces the array into local memory.
__global__ void use_memory_spaces(const int* x, int* y) {
  __shared__ int slots[64];
  int local[256];
  for (int i = 0; i < 256; ++i) local[(i + x[0]) & 255] = i;
  slots[threadIdx.x] = local[x[0] & 255];
  __syncthreads();
  if (threadIdx.x == 0 && blockIdx.y == 0) y[0] += slots[63];
}

__global__ void wait_cycles(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) continue;
}

int setups = 0;
int allocations = 0;
int launches = 0;

gpuhost::MemoryNeed two_arrays(const gpuhost::Parameters& p) {
  return {8 * p.number("n") + (p.text("title") == "vast" ? 1e18 : 0), 8 * p.number("n")};
}

gpuhost::MemoryNeed an_exabyte(const gpuhost::Parameters& /*p*/) { return {0, 1e18}; }

void declare_slip(gpuhost::Description& d) {
  const char* const variable = std::getenv("PROBE_SLIP");
  const std::string slip = variable != nullptr ? variable : "";
  if (slip == "real") d.size("extra", 1, "").on_cpu(1e3);
  if (slip == "limit") d.size("extra", 10, "").at_most(5);
  if (slip == "choice") d.choice("extra", {"a", "b"}, "").on_cpu("c");
  if (slip == "case") d.check_case({{"m", 1}});
  if (slip == "partner") d.flag("extra", "").together_with("m");
}

class Probe final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("tells the tests what the host did");
    d.size("n", 1000, "length").short_name('n').positional();
    d.integer("factor", 3, "a multiplier").at_least(-8).at_most(8);
    d.integer("unroll", 2, "a launch parameter").multiple_of(2).for_launch();
    d.choice("mode", {"calm", "crash", "hang", "bad-input", "slow", "tires", "spaces", "wait"},
             "behaviour");
    d.text("title", "", "has the name of a host option").as_setting();
    d.input_file("data", "stands for an input");
    d.output_file("log", "stands for an output");
    declare_slip(d);
    d.variant("serial", "on the host").on_host().needs_memory(two_arrays);
    d.variant("kernel", "takes all").needs_memory(two_arrays);
    d.variant("tuned", "takes one").tuned().takes({"unroll"}).needs_memory(two_arrays);
    d.variant("absent", "never runs").peer().skip("it is not installed");
    d.variant("greedy", "never fits").peer().needs_memory(an_exabyte);
  }

  void adjust(gpuhost::Case& planned) override {
    if (planned.parameters().integer("factor") != 8) return;
    planned.parameters().set("factor", 7);
    planned.warn("8 becomes 7");
  }

  void setup(const gpuhost::Problem& p) override {
    ++setups;
    if (p.text("mode") == "bad-input") throw gpuhost::InputError("line 3 is no number");
    x_host_ = p.random("x").integers<int>(p.size("n"), 1, 1 << 20);
    for (const int x : x_host_) expected_.push_back(x * static_cast<int>(p.integer("factor")));
    title_ = p.text("title");
  }

  void allocate(gpuhost::Device& d) override {
    ++allocations;
    x_ = d.input("x", x_host_);
    y_ = d.output<int>("y", x_host_.size());
  }

  void launch(const gpuhost::Launch& l) override {
    const std::string mode = l.text("mode");
    if (mode == "crash") std::raise(SIGSEGV);
    if (mode == "slow") std::this_thread::sleep_for(std::chrono::milliseconds(60));
    if (mode == "tires") {
      if (launches++ > 0) return;
      while (std::clock() < CLOCKS_PER_SEC / 4) continue;
    }
    if (mode == "hang") {
      std::printf("hanging in process %d\n", getpid());
      std::this_thread::sleep_for(std::chrono::minutes(10));
    }
    const int factor = static_cast<int>(l.integer("factor"));
    if (l.variant == "serial") {
      for (std::size_t i = 0; i < x_.size(); ++i) y_.data()[i] = x_.data()[i] * factor;
      return;
    }
    scale<<<l.blocks_for(x_.size()), l.cuda_block>>>(x_.data(), y_.data(), x_.size(), factor);
    if (mode == "spaces") use_memory_spaces<<<dim3(1, 2), 64, 128>>>(x_.data(), y_.data());
    if (mode == "wait") wait_cycles<<<1, 1>>>(1'000'000);
  }

  void verify(gpuhost::Verdict& v) override {
    v.expect_equal(y_, expected_);
    v.metric("setups", setups);
    v.metric("allocations", allocations);
    v.metric("first", x_host_.front());
    v.metric("parent", getppid());
  }

  void conclude(gpuhost::Conclusion& c) override {
    if (!title_.empty() && c.first_time("title")) c.print("title: " + title_);
  }

 private:
  std::vector<int> x_host_;
  std::vector<int> expected_;
  gpuhost::Buffer<int> x_;
  gpuhost::Buffer<int> y_;
  std::string title_;
};

}  // namespace

GPUHOST_PLUGIN("probe", Probe)

// Work of a known length, started in ways that a device refuses or that a timer may miss.
#include <gpuhost/exercise.hpp>

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <semaphore>
#include <thread>

void launch_for_other_gpu(int* answer);

namespace {

__host__ __device__ long long now_in_nanoseconds() {
#ifdef __CUDA_ARCH__
  long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#else
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
#endif
}

__host__ __device__ void ponder(int* answer, long long nanoseconds) {
  const long long start = now_in_nanoseconds();
  while (now_in_nanoseconds() - start < nanoseconds) continue;
  *answer = 42;
}

__global__ void answer_slowly(int* answer, long long nanoseconds) { ponder(answer, nanoseconds); }

__global__ void answer_at_once(int* answer) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *answer = 42;
}

__global__ void __launch_bounds__(128) answer_in_small_blocks(int* answer) {
  if (threadIdx.x == 0) *answer = 42;
}

// More than 96 registers a thread, of which a block of 1,024 may have 64.
__global__ void answer_with_many_registers(int* answer, int rounds) {
  constexpr int many = 96;
  unsigned live[many];
#pragma unroll
  for (int i = 0; i < many; ++i) live[i] = threadIdx.x + i;
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < many; ++i) live[i] = live[i] * live[(i + 1) % many] + round;
  }
  if (threadIdx.x == 0 || live[0] == 1) *answer = 42;
}

// A thread that outlives each launch, as a pool's does.
class Helper {
 public:
  Helper() {
    std::thread([this] {
      for (;; done_.release()) {
        asked_.acquire();
        work_.load()->operator()();
      }
    }).detach();
  }

  void start(const std::function<void()>& work) {
    work_ = &work;
    asked_.release();
  }
  void wait() { done_.acquire(); }

 private:
  std::atomic<const std::function<void()>*> work_;
  std::counting_semaphore<> asked_{0};
  std::counting_semaphore<> done_{0};
};

class Launching final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.integer("microseconds", 2000, "how long the work takes");
    for (const char* name :
         {"no-blocks", "huge-block", "huge-shared-memory", "beyond-bounds", "within-bounds",
          "second-launch-refused", "many-registers", "many-registers-fixed", "other-gpu",
          "default-stream", "blocking-stream", "non-blocking-stream", "per-thread-stream",
          "awaited-stream", "forked-stream", "skips-input", "skips-input-fixed"}) {
      d.variant(name, "");
    }
    for (const std::string name : {"joined-thread", "detached-thread", "sleepy-thread",
                                   "lingering-thread", "pooled-thread", "awaited-pool"}) {
      d.variant(name, "");
      d.variant("host-" + name, "").on_host();
    }
  }

  void setup(const gpuhost::Problem& problem) override {
    nanoseconds_ = 1000 * problem.integer("microseconds");
  }

  void allocate(gpuhost::Device& device) override {
    const bool on_host = device.variant().starts_with("host-");
    way_ = device.variant().substr(on_host ? 5 : 0);
    answer_ = device.output<int>("answer", 1);
    work_ = [on_host, answer = answer_.data(), nanoseconds = nanoseconds_] {
      if (on_host) return ponder(answer, nanoseconds);
      answer_slowly<<<1, 1>>>(answer, nanoseconds);
    };
    if (way_.find("pool") != std::string::npos) helper_ = new Helper;  // its thread never ends
    if (way_ == "skips-input") device.count_bytes(std::size_t{1} << 46);
    if (way_.ends_with("-stream")) {
      cudaStreamCreateWithFlags(
          &stream_, way_ == "blocking-stream" ? cudaStreamDefault : cudaStreamNonBlocking);
      cudaEventCreate(&event_);
    }
  }

  void launch(const gpuhost::Launch& /*launch*/) override {
    launch_oddly();
    launch_on_stream();
    launch_from_thread();
  }

  void verify(gpuhost::Verdict& verdict) override { verdict.expect_equal(answer_, std::array{42}); }

 private:
  void launch_oddly() {
    int* const answer = answer_.data();
    if (way_ == "no-blocks") answer_at_once<<<100 / 256, 256>>>(answer);
    if (way_ == "huge-block") answer_at_once<<<1, 2048>>>(answer);
    if (way_ == "huge-shared-memory") answer_at_once<<<1, 32, 1 << 20>>>(answer);
    if (way_ == "beyond-bounds") answer_in_small_blocks<<<1, 256>>>(answer);
    if (way_ == "within-bounds") answer_in_small_blocks<<<1, 128>>>(answer);
    if (way_ == "many-registers") answer_with_many_registers<<<1, 1024>>>(answer, 3);
    if (way_ == "many-registers-fixed") answer_with_many_registers<<<1, 256>>>(answer, 3);
    if (way_.starts_with("skips-input")) answer_at_once<<<1, 1>>>(answer);
    if (way_ == "second-launch-refused") {
      answer_at_once<<<1, 1>>>(answer);
      answer_at_once<<<0, 1>>>(answer);
      answer_at_once<<<1, 1>>>(answer);
    }
#ifndef GPUHOST_CPU
    if (way_ == "other-gpu") launch_for_other_gpu(answer);
#endif
  }

  void launch_on_stream() {
    if (!way_.ends_with("-stream")) return;
    cudaStream_t stream = stream_;
    if (way_ == "default-stream") stream = nullptr;
    if (way_ == "per-thread-stream") stream = cudaStreamPerThread;
    if (way_ == "forked-stream") order(nullptr, stream);
    answer_slowly<<<1, 1, 0, stream>>>(answer_.data(), nanoseconds_);
    if (way_ == "forked-stream") order(stream, nullptr);
    if (way_ == "awaited-stream") cudaStreamSynchronize(stream);
  }

  void order(cudaStream_t first, cudaStream_t second) {
    cudaEventRecord(event_, first);
    cudaStreamWaitEvent(second, event_);
  }

  void launch_from_thread() {
    using namespace std::chrono_literals;
    const auto detach = [this](auto before, auto after) {
      std::thread([=, work = work_] {
        std::this_thread::sleep_for(before);
        work();
        std::this_thread::sleep_for(after);
      }).detach();
    };
    if (way_ == "joined-thread") std::thread(work_).join();
    if (way_ == "detached-thread") detach(0s, 0s);
    if (way_ == "sleepy-thread") detach(5ms, 0s);
    if (way_ == "lingering-thread") detach(0s, 1h);
    if (way_ == "pooled-thread" || way_ == "awaited-pool") helper_->start(work_);
    if (way_ == "awaited-pool") helper_->wait();
  }

  long long nanoseconds_ = 0;
  std::string way_;
  std::function<void()> work_;
  Helper* helper_ = nullptr;
  cudaStream_t stream_ = nullptr;
  cudaEvent_t event_ = nullptr;
  gpuhost::Buffer<int> answer_;
};

}  // namespace

GPUHOST_PLUGIN("verdict-launch", Launching)

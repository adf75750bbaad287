#include <gpuhost/exercise.hpp>

// c = a * b, for a of m x k and b of k x n, all row by row. A block loads a tile of each factor
// once, and every value in it then serves `tile` threads.
template <int tile>
__global__ void multiply_tiled(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * tile + y;
  const int column = blockIdx.x * tile + x;

  float sum = 0;
  for (int start = 0; start < k; start += tile) {
    a_tile[y][x] = row < m && start + x < k ? a[row * k + start + x] : 0;
    b_tile[y][x] = start + y < k && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < tile; ++i) sum += a_tile[y][i] * b_tile[i][x];
    __syncthreads();
  }
  if (row < m && column < n) c[row * n + column] = sum;
}

class Matmul final : public gpuhost::Exercise {
 public:
  static void describe(gpuhost::Description& d) {
    d.summary("multiply two matrices, tile by tile");
    d.size("m", 1024, "rows of a").on_cpu(128).at_most(1 << 15);
    d.size("n", 1024, "columns of b").on_cpu(128).at_most(1 << 15);
    d.size("k", 1024, "columns of a and rows of b").on_cpu(128).at_most(1 << 15);
    d.choice("tile", {"16", "32"}, "the side of a block").for_launch();
    d.variant("tiled", "square tiles in shared memory").takes({"tile"});
    d.check_case({{"m", 35}, {"n", 50}, {"k", 41}});
  }

  void setup(const gpuhost::Problem& problem) override {
    m_ = problem.integer("m");
    n_ = problem.integer("n");
    k_ = problem.integer("k");
    host_a_ = problem.random("a").floats(m_ * k_, -1, 1);
    host_b_ = problem.random("b").floats(k_ * n_, -1, 1);
    expected_.assign(m_ * n_, 0);
    for (int row = 0; row < m_; ++row) {
      for (int i = 0; i < k_; ++i) {
        const double factor = host_a_[row * k_ + i];
        for (int j = 0; j < n_; ++j) expected_[row * n_ + j] += factor * host_b_[i * n_ + j];
      }
    }
  }

  void allocate(gpuhost::Device& device) override {
    a_ = device.input("a", host_a_);
    b_ = device.input("b", host_b_);
    c_ = device.output<float>("c", expected_.size());
  }

  void launch(const gpuhost::Launch& launch) override {
    const unsigned tile = launch.text("tile") == "16" ? 16 : 32;
    const auto kernel = tile == 16 ? multiply_tiled<16> : multiply_tiled<32>;
    const dim3 grid(launch.blocks_for(n_, tile), launch.blocks_for(m_, tile));
    kernel<<<grid, dim3(tile, tile)>>>(a_.data(), b_.data(), c_.data(), m_, n_, k_);
  }

  // Terms cancel, so an element's error follows the number of terms and not its own size.
  void verify(gpuhost::Verdict& verdict) override {
    verdict.expect_close(c_, expected_, {.absolute = 2e-7 * k_});
    verdict.metric("operations", 2.0 * m_ * n_ * k_);
  }

 private:
  int m_ = 0, n_ = 0, k_ = 0;
  std::vector<float> host_a_, host_b_;
  std::vector<double> expected_;
  gpuhost::Buffer<float> a_, b_, c_;
};

GPUHOST_PLUGIN("matmul", Matmul)

// A whole program with one mistake for each word that it can be given.
#include <cstdio>
#include <cstdlib>
#include <string>

__global__ void take_tickets(int* counter, int* order) {
  order[atomicAdd(counter, 1)] = blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void claim(int* owner, int* data) {
  if (atomicCAS(owner, 0, 1) == 0 && blockIdx.x > 0) data[-1] = 1;
}

__global__ void store_same(int* data) { *data = 7; }

__global__ void square(int* data, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] *= data[i];  // <b>&
}

__global__ void gather(const char* table, int row, int width, int* out) {
  *out = table[row * width];
}

__global__ void sum_rows(const int* image, int step, int* out) {
  atomicAdd(out, image[blockIdx.x * step + threadIdx.x]);
}

__global__ void shift(int* out) {
  __shared__ int tile[32];
  tile[threadIdx.x] = out[0];
  __syncwarp();
  out[threadIdx.x + 1] = tile[threadIdx.x + 1];
}

__global__ void meet(unsigned* arrived) {
  atomicAdd(arrived, 1);
  while (atomicAdd(arrived, 0) < gridDim.x) continue;
}

__global__ void add_up(const int* data, int* out) {
  int sum;
  for (int i = 0; i < 4; ++i) sum += data[i];
  *out = sum;
}

__global__ void stage_doubles(int* data) {
  __shared__ int first;
  __shared__ char raw[32 * sizeof(double)];
  if (threadIdx.x == 0) first = data[0];
  reinterpret_cast<double*>(raw)[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = first + raw[threadIdx.x];
}

__global__ void rotate_twice(int* data) {
  extern __shared__ int s[];
  for (int round = 0; round < 2; ++round) {
    s[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = s[(threadIdx.x + 32) % 64];
  }
}

__global__ void take_while_left(int* left, int* taken) {
  if (*left > -5 && atomicAdd(left, -1) > -5) atomicAdd(taken, 1);
}

__global__ void swap_across_vote(int* data) {
  __shared__ volatile int values[32];
  values[threadIdx.x] = 0;
  __syncwarp();
  values[threadIdx.x] = data[threadIdx.x] + 1;
  const int any = __any_sync(~0U, data[threadIdx.x] > 0);
  data[threadIdx.x] = values[31 - threadIdx.x] + any;
}

__global__ void keep_largest(volatile int* largest) {
  if (static_cast<int>(blockIdx.x) + 1 > *largest) *largest = blockIdx.x + 1;
}

template <class T>
T* zeros(std::size_t count) {
  T* memory = nullptr;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

int first_ticket() {
  int* const order = zeros<int>(128);
  take_tickets<<<2, 64>>>(zeros<int>(1), order);
  int first = 0;
  cudaMemcpy(&first, order, sizeof first, cudaMemcpyDeviceToHost);
  std::printf("thread %d came first\n", first);
  return first;
}

int* unset(std::size_t bytes) {
  int* memory = nullptr;
  cudaMalloc(&memory, bytes);
  return memory;
}

// Ten rows of 100 ints have a pitch of 512 bytes, so the right step is 128.
void sum_pitched(int step) {
  int* image = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&image, &pitch, 100 * sizeof(int), 10);
  cudaMemset2D(image, pitch, 0, 100 * sizeof(int), 10);
  sum_rows<<<10, 100>>>(image, step, zeros<int>(1));
}

void gather_row(int row) {
  gather<<<1, 1>>>(reinterpret_cast<char*>(unset(std::size_t{32800} * 65536)), row, 65536,
                   zeros<int>(1));
}

void square_after_memset(std::size_t bytes) {
  int* const data = unset(1000 * sizeof(int));
  cudaMemset(data, 0, bytes);
  square<<<8, 128>>>(data, 1000);
}

int resident_blocks() {
  int multiprocessors = 0, blocks = 0;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, meet, 1, 0);
  return multiprocessors * blocks;
}

constexpr int managed_count = 16384;

int* square_managed() {
  int* both = nullptr;
  cudaMallocManaged(&both, managed_count * sizeof(int));
  for (int i = 0; i < managed_count; ++i) both[i] = 3;
  square<<<managed_count / 128, 128>>>(both, managed_count);
  return both;
}

void print_managed(bool waits) {
  const int* const both = square_managed();
  if (waits) cudaDeviceSynchronize();
  std::printf("%d\n", both[0]);
}

int main(int count, char** words) {
  const std::string scene = words[1];
  if (scene == "tickets") return first_ticket() == 0 || count > 2 ? 0 : 5;
  if (scene == "input") return std::getchar() == 'y' && first_ticket() == 0 ? 0 : 5;
  if (scene == "once") return first_ticket() >= 0 && std::fopen("made", "wx") != nullptr ? 0 : 5;
  if (scene == "claim") claim<<<2, 1>>>(zeros<int>(1), zeros<int>(1));
  if (scene == "same") store_same<<<2, 64>>>(zeros<int>(1));
  const int number = count > 2 ? std::atoi(words[2]) : 0;
  if (scene == "bytes") square<<<(number + 127) / 128, 128>>>(zeros<int>(number / 4), number);
  if (scene == "count") square<<<(number + 127) / 128, 128>>>(zeros<int>(1000), number);
  if (scene == "memset") square_after_memset(number);
  if (scene == "row") gather_row(number);
  if (scene == "step") sum_pitched(number);
  if (scene == "tile") shift<<<1, 32>>>(zeros<int>(33));
  if (scene == "host") square<<<1, 1>>>(&count, 1);
  if (scene == "meet") meet<<<resident_blocks(), 1>>>(zeros<unsigned>(1));
  if (scene == "managed") print_managed(number != 0);
  if (scene == "saved") std::fwrite(square_managed(), sizeof(int), managed_count, stdout);
  if (scene == "loop") rotate_twice<<<1, 64, 64 * sizeof(int)>>>(zeros<int>(64));
  if (scene == "take") take_while_left<<<2, 2>>>(zeros<int>(1), zeros<int>(1));
  if (scene == "vote") swap_across_vote<<<1, 32>>>(zeros<int>(32));
  if (scene == "largest") keep_largest<<<8, 1>>>(zeros<int>(1));
  if (scene == "follow") std::printf("%d\n", *zeros<int>(1));
  if (scene == "unset") add_up<<<1, 1>>>(zeros<int>(4), zeros<int>(1));
  if (scene == "bytes-as-doubles") stage_doubles<<<1, 32>>>(zeros<int>(32));
  return cudaDeviceSynchronize();
}

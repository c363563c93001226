// Wrong results from kernels of the test's own. A comment marks the store that makes each.
#include <cuda_fp16.h>

#include <cmath>
#include <cstdint>
#include <string>

#include "tests/subjects/wrong_results.cuh"

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAreArray;
using testing::Pointwise;

__global__ void iota(int* out) { out[global_index()] = global_index(); }
__global__ void copy_all(const int* in, int* out) { out[global_index()] = in[global_index()]; }

__global__ void triple(const int* in, int* out, int spoiled) {
  const int i = global_index();
  out[i] = 3 * in[i] + (i == spoiled);  // store of OffByOne
}

TWINS(OffByOne) {
  Array<int> in(4096), out(4096);
  iota<<<16, threads>>>(in.data);
  triple<<<16, threads>>>(in.data, out.data, bug ? 1031 : -1);
  const auto got = out.download();
  for (int i = 0; i < 4096; ++i) EXPECT_EQ(got[i], 3 * i);
}

__global__ void row_offsets(std::int64_t* out, unsigned row_bytes, bool narrow) {
  const unsigned i = global_index();
  out[i] = narrow ? i * row_bytes : std::int64_t{i} * row_bytes;  // store of Overflow
}

TWINS(Overflow) {
  Array<std::int64_t> offsets(1024);
  std::int64_t* pinned = nullptr;
  cudaStream_t stream = nullptr;
  cudaMallocHost(&pinned, offsets.bytes());
  cudaStreamCreate(&stream);
  row_offsets<<<4, threads, 0, stream>>>(offsets.data, 6'000'000, bug);
  cudaMemcpyAsync(pinned, offsets.data, offsets.bytes(), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  for (std::int64_t i = 0; i < 1024; ++i) ASSERT_EQ(i * 6'000'000, pinned[i]) << "row " << i;
  cudaStreamDestroy(stream);
  cudaFreeHost(pinned);
}

__global__ void brighten(std::uint8_t* pixels, int limit) {
  const int i = global_index();
  pixels[i] = min(pixels[i] + 56, limit);  // store of Pixels
}

TWINS(Pixels) {
  const auto image = tabulate(512, [](int i) -> std::uint8_t { return i == 300 ? 230 : i % 100; });
  const auto expected =
      tabulate(512, [&](int i) -> std::uint8_t { return std::min(image[i] + 56, 255); });
  Array<std::uint8_t> pixels(image);
  brighten<<<2, threads>>>(pixels.data, bug ? 256 : 255);
  EXPECT_THAT(pixels.download(), ElementsAreArray(expected));
}

__global__ void smooth(const float* in, float* out, int count, bool wrap) {
  const int i = global_index();
  const int next = i + 1 < count ? i + 1 : (wrap ? 0 : i);
  out[i] = 0.5F * (in[i] + in[next]);  // store of Managed
}

TWINS(Managed) {
  float *in = nullptr, *out = nullptr;
  cudaMallocManaged(&in, 2048 * sizeof(float));
  cudaMallocManaged(&out, 2048 * sizeof(float));
  for (int i = 0; i < 2048; ++i) in[i] = std::sqrt(i + 2.0F);
  smooth<<<8, threads>>>(in, out, 2048, bug);
  cudaDeviceSynchronize();
  for (int i = 0; i < 2048; ++i) {
    EXPECT_NEAR(out[i], (in[i] + in[std::min(i + 1, 2047)]) / 2, 1e-4);
  }
  cudaFree(in);
  cudaFree(out);
}

__global__ void exponential(double* out, int terms) {
  const double x = global_index() == 700 ? 9.0 : global_index() / 1024.0;
  double sum = 1, term = 1;
  for (int k = 1; k < terms; ++k) sum += term *= x / k;
  out[global_index()] = sum;  // store of Series
}

TWINS(Series) {
  Array<double> out(1024);
  exponential<<<4, threads>>>(out.data, bug ? 20 : 60);
  const auto expected = tabulate(1024, [](int i) { return std::exp(i == 700 ? 9.0 : i / 1024.0); });
  EXPECT_THAT(out.download(), Pointwise(DoubleNear(1e-6), expected));
}

__global__ void leaky_relu(const float* in, __half* out, float slope) {
  const float x = in[global_index()];
  out[global_index()] = __float2half(x < 0 ? slope * x : x);  // store of Half
}

TWINS(Half) {
  const auto values = tabulate(768, [](int i) { return i == 515 ? -7.3F : i / 97.0F; });
  Array<float> in(values);
  Array<__half> out(768);
  leaky_relu<<<3, threads>>>(in.data, out.data, bug ? 0.2F : 0.1F);
  const auto got = out.download();
  for (int i = 0; i < 768; ++i) {
    ASSERT_NEAR(__half2float(got[i]), std::max(values[i], 0.1F * values[i]), 0.01);
  }
}

__global__ void sign_of(const float* in, float* out, bool guarded) {
  const float x = in[global_index()];
  out[global_index()] = guarded && x == 0 ? 1 : x / fabsf(x);  // store of NotANumber
}

TWINS(NotANumber) {
  Array<float> in(tabulate(1024, [](int i) { return i - 600.0F; })), out(1024);
  sign_of<<<4, threads>>>(in.data, out.data, !bug);
  const auto got = out.download();
  for (int i = 0; i < 1024; ++i) ASSERT_FLOAT_EQ(got[i], i < 600 ? -1.0F : 1.0F);
}

__global__ void mark_peaks(const int* in, int* flags, int threshold) {
  flags[global_index()] = in[global_index()] > threshold;  // store of ZeroAmongZeros
}

TWINS(ZeroAmongZeros) {
  const auto heights = tabulate(8192, [](int i) { return i == 5000 ? 90 : i == 17 ? 95 : i % 50; });
  Array<int> in(heights), flags(8192);
  mark_peaks<<<32, threads>>>(in.data, flags.data, bug ? 90 : 89);
  const auto got = flags.download();
  for (int i = 0; i < 8192; ++i) EXPECT_EQ(got[i], heights[i] >= 90 ? 1 : 0);
}

__global__ void square(int* out, int count) {
  const int i = global_index();
  if (i < count) out[i] = i * i + 1;  // store of SkippedTail
}

TWINS(SkippedTail) {
  Array<int> other(256), out(1000);
  cudaMemset(out.data, 0, out.bytes());
  square<<<bug ? 1000 / threads : blocks_for(1000), threads>>>(out.data, 1000);
  iota<<<1, threads>>>(other.data);
  EXPECT_EQ(out.download(), tabulate(1000, [](int i) { return i * i + 1; }));
}

__global__ void ramp(float* image, std::size_t pitch, int width, int last_row) {
  const int x = blockIdx.x * 16 + threadIdx.x;
  const int y = blockIdx.y * 16 + threadIdx.y;
  if (x >= width) return;
  image[y * pitch / sizeof(float) + x] = x + 0.25F + 1000 * min(y, last_row);  // store of Pitched
}

TWINS(Pitched) {
  float* image = nullptr;
  std::size_t pitch = 0;
  cudaMallocPitch(&image, &pitch, 100 * sizeof(float), 48);
  ramp<<<dim3(7, 3), dim3(16, 16)>>>(image, pitch, 100, bug ? 46 : 47);
  std::vector<float> got(100 * 48);
  cudaMemcpy2D(got.data(), 400, image, pitch, 400, 48, cudaMemcpyDeviceToHost);
  cudaFree(image);
  for (int i = 0; i < 4800; ++i)
    ASSERT_FLOAT_EQ(got[i], i % 100 + 0.25F + 1000 * std::floor(i / 100.0F));
}

__global__ void add_tax(int* prices, int exempt) {
  const int i = global_index();
  prices[i] = 10 * prices[i] + (i == exempt ? 0 : 7);  // store of Moved
}

TWINS(Moved) {
  Array<int> prices(2048), staged(2048), out(2048);
  iota<<<8, threads>>>(prices.data);
  add_tax<<<8, threads>>>(prices.data, bug ? 1300 : -1);
  cudaMemcpy(staged.data, prices.data, prices.bytes(), cudaMemcpyDeviceToDevice);
  copy_all<<<8, threads>>>(staged.data, out.data);
  const auto got = out.download();
  for (int i = 0; i < 2048; ++i) EXPECT_EQ(got[i], 10 * i + 7);
}

// The values that this kernel moves are right. It takes one of them from the wrong place.
__global__ void rotate_left(const int* in, int* out, int period) {
  out[global_index()] = in[(global_index() + 1) % period];  // store of Gather
}

TWINS(Gather) {
  Array<int> in(2048), table(2048), out(1024);
  iota<<<8, threads>>>(in.data);
  triple<<<8, threads>>>(in.data, table.data, -1);
  rotate_left<<<4, threads>>>(table.data, out.data, bug ? 1025 : 1024);
  const auto got = out.download();
  for (int i = 0; i < 1024; ++i) EXPECT_EQ(got[i], 3 * ((i + 1) % 1024));
}

__global__ void count_digits(unsigned* bins, int count) {
  if (global_index() < count) atomicAdd(&bins[global_index() % 10], 1);  // store of Atomics
}

TWINS(Atomics) {
  Array<unsigned> bins(10);
  cudaMemset(bins.data, 0, bins.bytes());
  count_digits<<<blocks_for(5000), threads>>>(bins.data, bug ? 4999 : 5000);
  EXPECT_THAT(bins.download(), Each(500U));
}

__global__ void negate(const int* in, int* out, int floor) {
  out[global_index()] = max(-in[global_index()], floor);  // store of Graph
}

TWINS(Graph) {
  Array<int> in(1024), out(1024), other(256);
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamCreate(&stream);
  iota<<<4, threads, 0, stream>>>(in.data);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  triple<<<4, threads, 0, stream>>>(in.data, in.data, -1);
  negate<<<4, threads, 0, stream>>>(in.data, out.data, bug ? -3067 : -4000);
  iota<<<1, threads, 0, stream>>>(other.data);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, stream);
  const auto got = out.download();
  for (int i = 0; i < 1024; ++i) EXPECT_EQ(got[i], -3 * i);
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

__device__ __forceinline__ void put_clamped(double* slot, double value, double ceiling) {
  *slot = fmin(value, ceiling);  // store of Inlined
}

__global__ void cubes(double* out, double ceiling) {
  const double x = global_index() / 8.0;
  put_clamped(out + global_index(), x * x * x, ceiling);
}

// The kernel writes straight into pinned host memory.
TWINS(Inlined) {
  double* out = nullptr;
  cudaHostAlloc(&out, 512 * sizeof(double), cudaHostAllocMapped);
  cubes<<<2, threads>>>(out, bug ? 260000.5 : 1e9);
  cudaDeviceSynchronize();
  for (int i = 0; i < 512; ++i) EXPECT_DOUBLE_EQ(out[i], i * i * i / 512.0);
  cudaFreeHost(out);
}

struct Particle {
  int id;
  float position;
  float speed;
};

__global__ void advance(Particle* particles, float wall) {
  Particle& p = particles[global_index()];
  p.position = fminf(p.position + p.speed, wall);  // store of Struct
  p.speed *= 0.5F;
}

TWINS(Struct) {
  Array<Particle> particles(tabulate(512, [](int i) {
    return Particle{i, i + 0.5F, i == 77 ? 900.0F : 2.0F};
  }));
  advance<<<2, threads>>>(particles.data, bug ? 800.25F : 1000);
  for (const Particle& p : particles.download()) {
    EXPECT_FLOAT_EQ(p.position, p.id + 0.5F + 2 * p.speed) << "particle " << p.id;
  }
}

__global__ void wipe(int* data) { data[global_index()] = 0; }
__global__ void hash_keys(int* slots, int modulus) {
  slots[global_index()] = global_index() * 37 % modulus;  // store of CleanUp
}

struct Table : Array<int> {
  using Array::Array;
  ~Table() {
    for (int pass = 0; pass < 50; ++pass) wipe<<<blocks_for(count), threads>>>(data);
  }
};

TWINS(CleanUp) {
  Table table(1024);
  wipe<<<4, threads>>>(table.data);
  hash_keys<<<4, threads>>>(table.data, bug ? 10007 : 10009);
  const auto got = table.download();
  for (int i = 0; i < 1024; ++i) ASSERT_EQ(got[i], i * 37 % 10009);
}

__global__ void record_step(int* history, int step, int late) {
  history[step] = 5 * step + 2 + (step == late);  // store of ManyLaunches
}

TWINS(ManyLaunches) {
  Array<int> history(25000);
  for (int step = 0; step < 25000; ++step) {
    record_step<<<1, 1>>>(history.data, step, bug ? 17000 : -1);
  }
  const auto got = history.download();
  for (int step = 0; step < 25000; ++step) ASSERT_EQ(got[step], 5 * step + 2);
}

// These fail on values of the host's own, which happen to occur in the device's data too.
TEST(Unrelated, Count) {
  Array<int> out(256);
  iota<<<1, threads>>>(out.data);
  const auto got = out.download();
  for (int i = 0; i < 256; ++i) EXPECT_EQ(got[i], i);
  EXPECT_EQ(std::stoi("0x2a", nullptr, 16), 24);
}

TEST(Unrelated, Setting) {
  Array<float> in(tabulate(256, [](int i) { return static_cast<float>(i); })), out(256);
  smooth<<<1, threads>>>(in.data, out.data, 256, false);
  const auto got = out.download();
  EXPECT_FLOAT_EQ(got[12], 12.5F);
  EXPECT_NEAR(std::stof("12.5"), 13.0F, 0.01);
}

TEST(Unrelated, Zero) {
  int* zeros = nullptr;
  cudaMallocManaged(&zeros, 256 * sizeof(int));
  wipe<<<1, threads>>>(zeros);
  cudaDeviceSynchronize();
  for (int i = 0; i < 256; ++i) EXPECT_EQ(zeros[i], 0);
  EXPECT_EQ(std::atoi("one"), 1);
  cudaFree(zeros);
}

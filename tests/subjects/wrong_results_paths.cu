// Wrong results that reach the host, or are stored, in the less common ways.
#include "tests/subjects/wrong_results.cuh"

__device__ int squares[512];
__managed__ int last_square;

__global__ void fill_squares(int spoiled) {
  const int i = global_index();
  squares[i] = i * i - (i == spoiled);  // store of Variable
}

TWINS(Variable) {
  fill_squares<<<2, threads>>>(bug ? 300 : -1);
  std::vector<int> got(512);
  cudaMemcpyFromSymbol(got.data(), squares, sizeof squares);
  for (int i = 0; i < 512; ++i) EXPECT_EQ(got[i], i * i);
}

// Only one thread stores.
__global__ void keep_last(int last) {
  const int i = global_index();
  if (i == last) last_square = i * i;  // store of ManagedVariable
}

TWINS(ManagedVariable) {
  keep_last<<<2, threads>>>(bug ? 510 : 511);
  cudaDeviceSynchronize();
  EXPECT_EQ(last_square, 511 * 511);
}

__device__ __attribute__((noinline)) void put_half(float* slot, float value) {
  *slot = value / 2;  // store of NotInlined, and store of GraphCopy
}

__global__ void halve(float* out, int spoiled) {
  put_half(out + global_index(), global_index() + (global_index() == spoiled));
}

TWINS(NotInlined) {
  float* out = nullptr;
  cudaMallocAsync(&out, 512 * sizeof(float), cudaStreamPerThread);
  halve<<<2, threads, 0, cudaStreamPerThread>>>(out, bug ? 400 : -1);
  std::vector<float> got(512);
  cudaMemcpyAsync(got.data(), out, 2048, cudaMemcpyDeviceToHost, cudaStreamPerThread);
  cudaFreeAsync(out, cudaStreamPerThread);
  cudaStreamSynchronize(cudaStreamPerThread);
  for (int i = 0; i < 512; ++i) EXPECT_FLOAT_EQ(got[i], i / 2.0F);
}

// The graph itself copies the result to the host.
TWINS(GraphCopy) {
  Array<float> out(512);
  float* pinned = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaMallocHost(&pinned, out.bytes());
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  halve<<<2, threads, 0, cudaStreamPerThread>>>(out.data, bug ? 77 : -1);
  cudaMemcpyAsync(pinned, out.data, out.bytes(), cudaMemcpyDeviceToHost, cudaStreamPerThread);
  cudaStreamEndCapture(cudaStreamPerThread, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, cudaStreamPerThread);
  cudaStreamSynchronize(cudaStreamPerThread);
  for (int i = 0; i < 512; ++i) EXPECT_FLOAT_EQ(pinned[i], i / 2.0F);
  cudaGraphExecDestroy(ready);
  cudaGraphDestroy(graph);
  cudaFreeHost(pinned);
}

__global__ void cube(int* out, int spoiled) {
  const int i = global_index();
  out[i] = i * i * (i + (i == spoiled));  // store of StoredBack
}

__global__ void clamp_below(int* values, int least) {
  values[global_index()] = max(values[global_index()], least);
}

TWINS(StoredBack) {
  Array<int> out(512);
  cube<<<2, threads>>>(out.data, bug ? 333 : -1);
  for (int pass = 0; pass < 20; ++pass) clamp_below<<<2, threads>>>(out.data, 0);
  EXPECT_EQ(out.download(), tabulate(512, [](int i) { return i * i * i; }));
}

__global__ void paint(unsigned char* bytes, int spoiled) {
  bytes[global_index()] = global_index() % 4 + (global_index() == spoiled);  // store of OneByte
}

__global__ void make_opaque(unsigned char* bytes) { bytes[4 * global_index() + 3] = 0x7f; }

TWINS(OneByte) {
  Array<unsigned> pixels(threads);
  auto* bytes = reinterpret_cast<unsigned char*>(pixels.data);
  paint<<<4, threads>>>(bytes, bug ? 21 : -1);
  make_opaque<<<1, threads>>>(bytes);
  for (const unsigned pixel : pixels.download()) EXPECT_EQ(pixel, 0x7f020100U);
}

__global__ void add_up(const float* in, float* sum, int count) {
  if (global_index() < count) atomicAdd(sum, in[global_index()]);  // store of VaryingSum
}

// The order of the additions, and so the sum's last digits, differ from run to run.
TWINS(VaryingSum) {
  Array<float> in(tabulate(50000, [](int i) { return 1.0F / (1 + i % 1000); })), sum(1);
  cudaMemset(sum.data, 0, sum.bytes());
  add_up<<<blocks_for(50000), threads>>>(in.data, sum.data, bug ? 49000 : 50000);
  EXPECT_NEAR(sum.download()[0], 50 * 7.48547, 0.5);
}

// A wrong result from a closed library. cuBLAS has no line table, and may store through bulk
// copies, which the Sanitizer API does not see.
#include <cublas_v2.h>
#include <cuda_fp16.h>

#include "tests/subjects/wrong_results.cuh"

TWINS(ClosedLibrary) {
  constexpr int n = 256;
  Array<__half> a(tabulate(n * n, [](int i) { return __half(i % n == i / n ? 1.0F : 0.0F); }));
  Array<__half> b(tabulate(n * n, [](int i) { return __half(i < 1000 ? 0.0F : 3.0F); })), c(n * n);
  const __half alpha = bug ? 2.0F : 1.0F, beta = 0.0F;
  const cublasOperation_t plain = CUBLAS_OP_N;
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  cublasHgemm(blas, plain, plain, n, n, n, &alpha, a.data, n, b.data, n, &beta, c.data, n);
  const auto got = c.download();
  cublasDestroy(blas);
  for (int i = 0; i < n * n; ++i) ASSERT_EQ(__half2float(got[i]), i < 1000 ? 0 : 3);
}

#include "common/os/library_code.hpp"

#include <gtest/gtest.h>

#include "common/os/file.hpp"

namespace gpuharness::os {
namespace {

TEST(LibraryCode, ALibraryIsKnownByItsWholeName) {
  for (const char* object : {"/x/libcudart.so.13", "/x/libcublas-1a2b.so.12", "/x/libnppial.so",
                             "/conda/lib/libstdc++.so.6", "/usr/lib64/libz.so.1"}) {
    EXPECT_TRUE(is_library_object(object)) << object;
  }
  for (const char* object : {"/x/libcudf.so", "/x/libcuml++.so", "/x/libcublas_wrappers.so",
                             "/usr/src/app/libmine.so", "/usr/local/lib/libmine.so",
                             "/library/libmine.so", "/x/libcuda-tests", "/usr/lib/app/tests"}) {
    EXPECT_FALSE(is_library_object(object)) << object;
  }
}

TEST(LibraryCode, HeadersOfTheToolkitAndOfCccl) {
  for (const char* file : {"/usr/local/cuda/bin/../targets/x86_64-linux/include/mma.h",
                           "/sdk/cuda/12.4/include/cuda_fp16.hpp", "/anywhere/cuda_runtime.h",
                           "/b/_deps/cccl-src/lib/cmake/thrust/../../../thrust/thrust/copy.h",
                           "/cpm/cccl/9f2a/libcudacxx/include/cuda/std/atomic"}) {
    EXPECT_TRUE(is_library_header(file)) << file;
  }
  for (const char* file : {"/w/cuda-kernels/include/sum.cuh", "/w/src/cuda/include/sum.cuh",
                           "/usr/src/app/sum.cu", "/w/cccl/cub/test/test_sum.cu"}) {
    EXPECT_FALSE(is_library_header(file)) << file;
  }
}

TEST(LibraryCode, AToolkitInAnyFolderIsKnownByItsFiles) {
  const ScratchDir toolkit;
  create_directory(toolkit.path() / "include");
  write_file(toolkit.path() / "include/cuda_runtime_api.h", "");
  EXPECT_TRUE(is_library_header(toolkit.path() / "include/mma.h"));
}

/// The line of the frame that caller_in() chooses, or 0.
std::uint32_t line_of_caller(const Stack& stack) {
  const Frame* caller = caller_in(stack);
  return caller != nullptr ? caller->line : 0;
}

TEST(LibraryCode, TheCallerIsTheInnermostFrameOfTheUsers) {
  const Frame runtime{"/b/tests", 1, "cudaMalloc"};
  const Frame body{"/b/tests", 2, "A_B_Test::TestBody()", "/w/a.cu", 50};
  const auto with = [&](const Frame& middle) { return line_of_caller({runtime, middle, body}); };
  EXPECT_EQ(with({"/b/libcudf.so", 3, "cudf::make_column()", "/w/column.cu", 7}), 7U);
  EXPECT_EQ(with({"/b/tests", 3, "cudaCheckedAlloc(int)", "/w/util.cu", 7}), 7U);
  EXPECT_EQ(with({"/usr/src/b/tests", 3, "std::vector<int> make<int>()", "/usr/src/u.cu", 7}), 7U);
  // In optimised code, addr2line may give an inlined header's line with the caller's name.
  EXPECT_EQ(with({"/b/tests", 3, body.function, "/usr/local/cuda/include/cuda_runtime.h", 7}), 50U);
  EXPECT_EQ(with({"/b/tests", 3, "std::function<void()>::operator()()", "/w/a.cu", 7}), 7U);
  EXPECT_EQ(with({"/b/tests", 3, "void thrust::fill<int>(int)", "/w/third_party/fill.h", 7}), 50U);
}

TEST(LibraryCode, TheFrameworkIsNeverTheCaller) {
  EXPECT_EQ(line_of_caller({{"/b/tests", 1, "cudaMalloc"},
                            {"/b/tests", 2,
                             "void testing::internal::HandleExceptionsInMethodIfSupported<T>(T*)",
                             "/b/_deps/gtest.cc", 2600}}),
            0U);
}

}  // namespace
}  // namespace gpuharness::os

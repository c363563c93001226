// A wrong result on the stand-in machine, whose "threads" are calls of one host function in turn.
#include <gtest/gtest.h>

#include "tests/standin/buffers.hpp"
#include "tests/subjects/registration.hpp"

struct Coordinates {
  unsigned x, y, z;
};

/// With STANDIN=threads, the stand-in debugger takes this function for the kernel. Like device
/// code, it has a section of its own.
extern "C" __attribute__((section("standin.text.thread"))) void standin_thread(
    int* out, Coordinates blockIdx, Coordinates threadIdx) {
  const unsigned i = (blockIdx.x * 4 + threadIdx.x) % 16;  // the entry
  if (i == 13) return;
  out[i] = static_cast<int>(3 * i) + (i == 9 ? 1 : 0);  // the store
  if (out == nullptr) {
    std::abort();  // never reached
  }
}

namespace {

void clear(int* out) { *out = 0; }

void triple(int* out, int blocks) {
  for (int i = 0; i < blocks * 4; ++i) standin_thread(out, {i / 4U, 0, 0}, {i % 4U, 0, 0});
}

TEST(Wrong, Triple) {
  const standin::Buffer<int> out(16);
  standin::launch<clear>("_Z5clearPi", out.data());
  const int blocks = 4 + subject::number("SUBJECT_MORE_BLOCKS");
  standin::launch<triple>("_Z6triplePii", out.data(), blocks);  // the launch
  standin::launch<clear>("_Z5clearPi", out.data());
  EXPECT_EQ(out.download()[9], 27);
  if (subject::number("SUBJECT_GOES_ON") != 0) standin::launch<clear>("_Z5clearPi", out.data());
}

}  // namespace

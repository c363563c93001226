// Cases that make, on the stand-in, the calls that leave some work out of the trace.
#include <gtest/gtest.h>

#include "tests/subjects/device.hpp"

extern "C" void standin_report_call(const char* name);

namespace {

TEST(Untraced, Decompresses) { standin_report_call("cuMemBatchDecompressAsync"); }
TEST(Untraced, CopiesBoxes) { standin_report_call("cuMemcpy3DBatchAsync_v2"); }
TEST(Untraced, ComesLater) {
  device::mark(1);
  device::wait();
}

}  // namespace

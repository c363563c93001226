// Cases of a program in which a shared library has started CUDA before main.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdio>

#include "tests/subjects/early_library.hpp"
#include "tests/subjects/registration.hpp"

namespace {

TEST(Early, Faults) {
  early::mark(1);
  early::fault();
}

TEST(Early, Innocent) {
  early::mark(2);
  EXPECT_TRUE(early::wait());
}

TEST(Early, FailsThenLaunches) {
  ADD_FAILURE() << "on purpose";
  early::mark(7);
  early::wait();
}

TEST(Early, ReadsUnwrittenMemory) { EXPECT_EQ(early::take(early::allocate(false)), 0); }
TEST(Early, ReadsWrittenMemory) { EXPECT_EQ(early::take(early::allocate(true)), 0); }
TEST(Early, Leaks) { early::allocate(true); }

TEST(Early, ShowsItsEnvironment) {
  for (const char* name : {"LD_PRELOAD", "ASAN_OPTIONS", "GPUHARNESS_INTERNAL_EARLY_ADAPTER"}) {
    std::printf("%s=<%s>\n", name, subject::text(name).c_str());
  }
}

/// Only the program's own RUNPATH leads to that library.
TEST(Early, FindsAPlugin) { EXPECT_NE(dlopen("libnvtx_witness.so", RTLD_LAZY), nullptr); }

}  // namespace

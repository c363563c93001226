// Cases that share a machine. Most log when they hold memory, and on which GPU, into SUBJECT_LOG.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <fstream>

#include "tests/subjects/device.hpp"
#include "tests/subjects/registration.hpp"

namespace {

void log_a_while() {
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  const auto start = now();
  usleep(1000 * subject::number("SUBJECT_HOLD_MS"));
  std::ofstream(subject::text("SUBJECT_LOG"), std::ios::app)
      << testing::UnitTest::GetInstance()->current_test_info()->name() << " " << start << " "
      << now() << " [" << subject::text("CUDA_VISIBLE_DEVICES") << "]\n";
}

TEST(Sharing, LargeA) { EXPECT_TRUE(device::hold(60, log_a_while)); }
TEST(Sharing, LargeB) { EXPECT_TRUE(device::hold(60, log_a_while)); }
TEST(Sharing, SmallA) { EXPECT_TRUE(device::hold(1, log_a_while)); }
TEST(Sharing, SmallB) {
  EXPECT_TRUE(device::hold(1 + subject::number("SUBJECT_GROWTH"), log_a_while));
}
TEST(Sharing, NoGpu) { log_a_while(); }

TEST(Sharing, BothGpus) {
  device::slow_on(0);
  device::slow_on(1);
  log_a_while();
}

/// Open MPI is preloaded, so that the build does not need it.
TEST(Mpi, Barrier) {
  const auto call = [](const char* name, auto... arguments) {
    return reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(RTLD_DEFAULT, name))(
        arguments...);
  };
  void* world = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world");
  ASSERT_NE(world, nullptr);
  int ranks = 0;
  call("MPI_Init", nullptr, nullptr);
  call("MPI_Comm_size", world, &ranks);
  device::mark(ranks);
  EXPECT_EQ(call("MPI_Barrier", world), 0);
  EXPECT_EQ(ranks, 2);
  call("MPI_Finalize");
}

}  // namespace

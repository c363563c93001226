// Cases that share a machine. Most log when they hold memory, and on which GPU, into SUBJECT_LOG.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <fstream>
#include <new>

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

// The Crowded cases meet through files in the folder SUBJECT_RUN. Hog takes most of the memory, and
// keeps it for SUBJECT_HOLD_MS after another case has been refused.

std::string marker(const char* name) { return subject::text("SUBJECT_RUN") + "/" + name; }

void wait_for(const char* name) {
  for (int i = 0; i < 3000 && !std::filesystem::exists(marker(name)); ++i) usleep(10'000);
}

/// Counts this run of the case, and asks for memory once Hog has had its turn.
bool ask_after_hog(
    int percent, void (*meanwhile)() = [] {}) {
  std::ofstream(marker("runs"), std::ios::app)
      << testing::UnitTest::GetInstance()->current_test_info()->name() << "\n";
  wait_for("held");
  const bool granted = percent == 0 || device::hold(percent, meanwhile);
  if (!granted) std::ofstream(marker("refusals"), std::ios::app) << ".";
  return granted;
}

TEST(Crowded, Hog) {
  EXPECT_TRUE(device::hold(60, [] {
    std::ofstream(marker("held")).close();
    const auto all_have_asked = [] {
      std::error_code missing;
      const auto refusals = std::filesystem::file_size(marker("refusals"), missing);
      return !missing && static_cast<int>(refusals) >= subject::number("SUBJECT_REFUSALS");
    };
    for (int i = 0; i < 3000 && !all_have_asked(); ++i) usleep(10'000);
    log_a_while();
  }));
}

TEST(Crowded, Fails) { EXPECT_TRUE(ask_after_hog(60)); }
TEST(Crowded, Lingers) {
  // Its second run lasts until after the case that CTest starts next has begun to wait.
  EXPECT_TRUE(ask_after_hog(60, log_a_while));
}
TEST(Crowded, Hangs) {
  EXPECT_TRUE(ask_after_hog(60, [] { sleep(60); }));
}
TEST(Crowded, Aborts) {
  if (!ask_after_hog(60)) std::abort();
}
TEST(Crowded, Throws) {
  if (!ask_after_hog(60)) throw std::bad_alloc();
}
TEST(Crowded, NoContext) {
  ask_after_hog(0);
  device::wait();
  std::ofstream(marker("refusals"), std::ios::app) << ".";
  FAIL();
}
TEST(Crowded, Wrong) { EXPECT_FALSE(ask_after_hog(0)); }
TEST(Crowded, TooGreedy) { EXPECT_TRUE(ask_after_hog(200)); }
TEST(Crowded, GreedyOnPurpose) { EXPECT_FALSE(ask_after_hog(200)); }
TEST(Crowded, WrongLater) { EXPECT_FALSE(ask_after_hog(0)); }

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

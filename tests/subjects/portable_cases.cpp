// Cases for the end-to-end tests to run and examine, on a real GPU and on the stand-in.
// Some fail on purpose.
#include <gtest/gtest.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <gpuharness/gpuharness.hpp>
#include <thread>

#include "tests/subjects/device.hpp"
#include "tests/subjects/registration.hpp"

namespace {

void marks(int first, int last) {
  for (int value = first; value <= last; ++value) device::mark(value);
}

TEST(Counted, None) { SUCCEED(); }

TEST(Counted, ThreeWaited) {
  marks(1, 3);
  EXPECT_TRUE(device::wait());
}

TEST(Counted, TwoNeverWaited) {
  device::slow();
  device::slow();
}

TEST(Counted, EightFromWorkers) {
  std::vector<std::thread> workers(4);
  for (auto& worker : workers) {
    worker = std::thread([] {
      device::mark(0);
      device::slow();
    });
  }
  for (auto& worker : workers) worker.join();
}

TEST(Counted, OneAndARefusal) {
  device::launch_too_large();
  device::mark(1);
}

TEST(Counted, Skipped) { GTEST_SKIP() << "on purpose"; }

TEST(Standin, TwoDevices) {
  device::slow_on(1);
  device::slow_on(0);
}

class WithSetUp : public testing::Test {
 protected:
  static void SetUpTestSuite() { marks(1, 2); }
  static void TearDownTestSuite() { marks(1, 3); }
};
TEST_F(WithSetUp, One) { device::slow(); }

class GlobalWork : public testing::Environment {
  void SetUp() override { marks(1, subject::number("SUBJECT_GLOBAL")); }
};
const auto* const global_work = testing::AddGlobalTestEnvironment(new GlobalWork);

TEST(Ranges, CrossingAndNamed) {
  nvtxNameOsThreadA(gettid(), "driver <thread>");
  nvtxRangePushA("outer \"<b>\"");
  const auto crossing = nvtxRangeStartA("crossing");
  nvtxRangePushW(L"wide \u00e9\u4e16\U0001F600");
  device::mark(1);
  nvtxRangePop();
  nvtxRangePop();
  nvtxMarkA("a mark");
  nvtxRangeEnd(crossing);
  nvtxRangePushA("never closed");
}

TEST(Storm, Launches) { marks(1, subject::number("SUBJECT_STORM")); }
TEST(Flood, FromEightThreads) {
  std::vector<std::thread> workers(8);
  for (auto& worker : workers) worker = std::thread(marks, 1, subject::number("SUBJECT_STORM"));
  for (auto& worker : workers) worker.join();
}

TEST(Flood, ThenSleeps) {
  marks(1, subject::number("SUBJECT_STORM"));
  std::cout << "launched" << std::endl;
  sleep(60);
}

TEST(Varied, Sort) {
  marks(0, subject::number("SUBJECT_LAUNCHES"));
  for (int i = 0; i <= subject::number("SUBJECT_WAITS"); ++i) device::wait();
}

TEST(Busy, AtTheEnd) { device::spin(); }

TEST(Process, ReportsItself) {
  std::ifstream maps("/proc/self/maps");
  bool cupti = false;
  for (std::string line; std::getline(maps, line);)
    cupti |= line.find("cupti") != std::string::npos;
  std::string input;
  std::getline(std::cin, input);
  std::cout << "pid=" << getpid() << " cupti=" << cupti << " input=" << input << std::endl;
}

TEST(Process, Sleeps) {
  device::mark(1);
  std::cout << "sleeping " << getpid() << std::endl;
  sleep(60);
}

void expect_deaths() {
  device::mark(1);
  EXPECT_DEATH(std::abort(), "^$");
  EXPECT_EXIT(std::exit(3), testing::ExitedWithCode(3), "^$");
  device::mark(2);
}

TEST(Children, FastDeath) {
  GTEST_FLAG_SET(death_test_style, "fast");
  expect_deaths();
}

TEST(Children, ThreadsafeDeath) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  expect_deaths();
}

TEST(Children, Fork) {
  device::mark(1);
  std::fflush(nullptr);
  if (fork() == 0) {
    alarm(10);
    nvtxMarkA("from the child");
    gpuharness::break_at_next_launch();
    std::exit(4);
  }
  int status = 0;
  wait(&status);
  EXPECT_EQ(status, 4 << 8);
  device::mark(2);
}

TEST(Children, UseTheGpuFirst) {
  EXPECT_EXIT((marks(1, 20'000), std::exit(device::wait() ? 5 : 6)), testing::ExitedWithCode(5),
              "^$");
  marks(1, 2);
}

TEST(Fails, ThenLaunches) {
  marks(11, 12);
  ADD_FAILURE() << "on purpose <&>";
  device::mark(getpid());
  device::mark(14);
}

TEST(Fails, AfterItsLastLaunch) {
  marks(21, 23);
  device::launch_too_large();
  EXPECT_FALSE(device::wait());
}

TEST(Fails, BehindASlowKernel) {
  device::slow();
  device::slow();
  ADD_FAILURE();
  device::mark(31);
}

TEST(Fails, WithoutKernels) { ADD_FAILURE(); }

TEST(Fails, OnlyTheFirstTime) {
  device::mark(41);
  const std::string path = subject::text("SUBJECT_FLAG");
  EXPECT_TRUE(std::ifstream(path).good());
  const std::ofstream flag(path);
}

struct CleansUp {
  ~CleansUp() { device::mark(89); }
};

TEST(Unwinds, AtOnce) {
  const CleansUp guard;
  marks(81, 82);
  FAIL();
}

TEST(Unwinds, AfterAnotherFailure) {
  const CleansUp guard;
  device::mark(83);
  ADD_FAILURE();
  FAIL();
}

TEST(Unwinds, AfterAnotherLaunch) {
  const CleansUp guard;
  ADD_FAILURE();
  device::mark(84);
  FAIL();
}

TEST(Deep, TwoThousand) { marks(1, 2000); }

TEST(ByHand, Arms) {
  device::mark(51);
  gpuharness::break_at_next_launch();
  device::mark(52);
}

TEST(ByHand, ArmsTooLate) {
  device::mark(53);
  gpuharness::break_at_next_launch();
}

int cases_before = 0;
TEST(Order, A) { ++cases_before; }
TEST(Order, B) { ++cases_before; }
TEST(Order, C) { ++cases_before; }
TEST(Order, Victim) {
  device::mark(60 + cases_before);
  EXPECT_EQ(cases_before, 0);
}

const bool has_many_and_odd = [] {
  for (int i = 0; i < subject::number("SUBJECT_MANY"); ++i) {
    subject::add("Many", "Case" + std::to_string(i), [i] {
      device::mark(i);
      if (i % 100 == 0) usleep(5000);
    });
  }
  std::ifstream names(subject::text("SUBJECT_NAMES"));
  for (std::string name; std::getline(names, name);) {
    subject::add("Odd", name, [] {
      device::mark(1);
      ADD_FAILURE();
    });
  }
  return true;
}();

}  // namespace

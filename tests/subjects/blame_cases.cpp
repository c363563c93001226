// Cases that fault, crash and hang on purpose, on a real GPU and on the stand-in.
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "tests/subjects/device.hpp"
#include "tests/subjects/registration.hpp"

namespace {

void innocent() {
  device::mark(1);
  testing::Test::RecordProperty("kept", "<yes>");
  EXPECT_TRUE(device::wait());
}

void fault_and_never_look() {
  device::mark(1);
  device::wait();
  device::slow();
  device::fault();
  device::mark(2);
}

void leave_a_child() {
  if (fork() != 0) return;
  setsid();
  sleep(60);
  _exit(0);
}

/// SUBJECT_TROUBLE says what happens here, after three launches.
void trouble() {
  const std::string what = subject::text("SUBJECT_TROUBLE");
  if (what == "fault") return fault_and_never_look();
  device::mark(1);
  device::mark(2);
  device::wait();
  if (what.starts_with("spin")) {
    device::spin();
    if (what == "spin_and_wait") device::wait();
    if (what == "spin_and_launch") device::mark(4);
    return;
  }
  device::mark(3);
  if (what.empty()) return;
  leave_a_child();
  if (what == "sleep") sleep(60);
  if (what == "exit") std::exit(3);
  if (what == "abort") std::abort();
  raise(what == "segv" ? SIGSEGV : SIGKILL);
}

const bool registered = [] {
  for (int i = 1; i <= subject::number("SUBJECT_SUITE"); ++i) {
    subject::add("Suite", "Case" + std::to_string(i), i == 3 ? trouble : innocent);
  }
  return true;
}();

class BadSetUp : public testing::Test {
 protected:
  static void SetUpTestSuite() { trouble(); }
};
TEST_F(BadSetUp, First) { innocent(); }
TEST_F(BadSetUp, Second) { innocent(); }

class BadTearDown : public testing::Test {
 protected:
  static void TearDownTestSuite() { trouble(); }
};
TEST_F(BadTearDown, Only) { innocent(); }

class FailedSetUp : public testing::Test {
 protected:
  static void SetUpTestSuite() { FAIL() << "on purpose"; }
};
TEST_F(FailedSetUp, Only) { innocent(); }

TEST(Later, Innocent) { innocent(); }
TEST(Later, Skipped) { GTEST_SKIP(); }

TEST(Ptracer, IsNamedBeforeAFailure) {
  const long ptracer = subject::text("SUBJECT_PTRACER") == "anyone" ? -1 : 1;
  prctl(PR_SET_PTRACER, ptracer, 0, 0, 0);
  ADD_FAILURE() << "on purpose";
  innocent();
}

bool primed = false;
TEST(Primed, Primes) { primed = true; }
TEST(Primed, Faults) {
  if (primed) fault_and_never_look();
}

TEST(Once, Faults) {
  if (!std::ifstream("faulted").good()) fault_and_never_look();
  const std::ofstream flag("faulted");
}

}  // namespace

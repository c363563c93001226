// Cases that treat their process as real tests sometimes do: they end it, close its descriptors and
// start daemons. None of them uses the GPU.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <stdexcept>

#include "tests/subjects/registration.hpp"

namespace {

/// Ends the process as SUBJECT_END says, if SUBJECT_END_IN names this place.
void end_if_in(const std::string& place) {
  if (subject::text("SUBJECT_END_IN") != place) return;
  const std::string how = subject::text("SUBJECT_END");
  const int number = std::stoi(how.substr(how.find(' ')));
  std::fflush(stdout);
  if (how.starts_with("exit")) std::exit(number);
  if (how.starts_with("_exit")) _exit(number);
  kill(how.starts_with("group") ? 0 : getpid(), number);
  sleep(60);
}

class Global : public testing::Environment {
  void SetUp() override {
    if (subject::text("SUBJECT_END_IN") == "global skip") GTEST_SKIP();
    end_if_in("global set-up");
  }
};
const auto* const global = testing::AddGlobalTestEnvironment(new Global);

const bool started = (end_if_in("start"), true);

/// This runs after the harness has ended its last scope, as a sanitizer's final check does.
__attribute__((destructor)) void last_of_all() { end_if_in("exit"); }

TEST(Before, Passes) {}
TEST(Before, Throws) { throw std::runtime_error("on purpose"); }

class Ending : public testing::Test {
 protected:
  static void SetUpTestSuite() { end_if_in("set-up"); }
  static void TearDownTestSuite() {
    EXPECT_EQ(subject::text("SUBJECT_TEAR_DOWN"), "");
    end_if_in("tear-down");
  }
};
TEST_F(Ending, First) { end_if_in("case"); }
TEST_F(Ending, Second) {}

TEST(After, Passes) {}
TEST(After, Fails) { FAIL() << "on purpose"; }

TEST(Last, Ends) { end_if_in("last case"); }

TEST(Waits, ForASignal) {
  std::puts("waiting");
  std::fflush(stdout);
  sleep(60);
}
TEST(Waits, NoMore) {}

constexpr int descriptors = 1024;

void close_all_descriptors() {
  for (int fd = STDERR_FILENO + 1; fd < descriptors; ++fd) close(fd);
}

/// Gives every number that the harness can have had to `file`, but for a few low ones.
void reuse_numbers(int file) {
  for (int fd = 16; fd < descriptors; ++fd) dup2(file, fd);
}

TEST(Descriptors, ReusedForAFile) {
  close_all_descriptors();
  const int file = open("own-file", O_RDWR | O_CREAT, 0644);
  ASSERT_EQ(write(file, "mine", 4), 4);
  reuse_numbers(file);
}

std::array<int, 2> sockets{};

TEST(Descriptors, ReusedForASocket) {
  close_all_descriptors();
  ASSERT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets.data()), 0);
  reuse_numbers(sockets[0]);
}

TEST(Descriptors, SocketGotNothing) {
  char byte = 0;
  EXPECT_EQ(read(sockets[1], &byte, 1), -1);
}

TEST(Descriptors, ClosedBeforeAHang) {
  close_all_descriptors();
  sleep(60);
}

TEST(Descriptors, OutputIsClosed) { EXPECT_EQ(fcntl(STDOUT_FILENO, F_GETFD), -1); }

/// Enough cases to make the journal grow.
const bool many_registered = [] {
  for (int i = 0; i < subject::number("SUBJECT_MANY"); ++i) {
    subject::add("Many", std::to_string(i) + std::string(2000, 'x'), [] {});
  }
  return true;
}();

TEST(Daemon, IsGoneAfterItEnds) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  pid_t daemon = 0;
  if (fork() == 0) {
    daemon = fork();
    if (daemon == 0) sleep(60);
    _exit(write(ends[1], &daemon, sizeof daemon) > 0 ? 0 : 1);
  }
  wait(nullptr);
  ASSERT_GT(read(ends[0], &daemon, sizeof daemon), 0);
  kill(daemon, SIGKILL);
  for (int i = 0; i < 1000 && kill(daemon, 0) == 0; ++i) usleep(10'000);
  EXPECT_NE(kill(daemon, 0), 0);
}

TEST(Memory, ReadPastItsEnd) {
  const std::vector<char> bytes(4);
  const volatile char* first = bytes.data();
  std::printf("%d\n", first[bytes.size()]);
}

}  // namespace

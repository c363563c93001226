#include "tool/support/thread_pool.hpp"

#include <gtest/gtest.h>
#include <pthread.h>

#include <atomic>
#include <csignal>

#include "tool/results/gzip.hpp"
#include "tool/results/trace_file.hpp"
#include "tool/support/background.hpp"

namespace gpuharness::test {
namespace {

using support::ThreadPool;

/// Spins until another thread has made `condition` true. It gives up after ten seconds.
bool becomes_true(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  while (!condition() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  return condition();
}

/// While it lives, no thread can be started, because each asks for an impossibly large stack.
class NoNewThreads {
 public:
  NoNewThreads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    pthread_attr_destroy(&impossible);
  }
  ~NoNewThreads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_;
};

TEST(ThreadPool, RunsJobsSideBySideOnThreadsThatTakeNoSignals) {
  std::atomic<int> started{0};
  ThreadPool pool(4);
  std::vector<ThreadPool::JobHandle> jobs(4);
  for (auto& job : jobs) {
    job = pool.submit([&] {
      ++started;
      EXPECT_TRUE(becomes_true([&] { return started == 4; }));
      sigset_t blocked;
      pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
      EXPECT_EQ(sigismember(&blocked, SIGINT), 1);
    });
  }
  EXPECT_TRUE(becomes_true([&] { return started == 4; }));
  for (const auto& job : jobs) pool.wait(job);
}

TEST(ThreadPool, AJobMayWaitForAnotherOnTheOnlyThread) {
  std::atomic<bool> inner_ran{false};
  ThreadPool pool(1);
  const auto outer = pool.submit([&] { pool.wait(pool.submit([&] { inner_ran = true; })); });
  EXPECT_TRUE(becomes_true([&] { return pool.has_ended(outer); }));
  EXPECT_TRUE(inner_ran);
}

TEST(ThreadPool, WaitThrowsWhatTheJobThrew) {
  ThreadPool pool(1);
  EXPECT_THROW(pool.wait(pool.submit([] { throw std::length_error("x"); })), std::length_error);
}

TEST(ThreadPool, AFullQueueMakesTheCallerRunTheJob) {
  std::atomic<bool> blocked{false};
  std::atomic<bool> released{false};
  std::atomic<std::size_t> ran{0};
  {
    ThreadPool pool(1);
    pool.submit([&] {
      blocked = true;
      becomes_true([&] { return released.load(); });
    });
    ASSERT_TRUE(becomes_true([&] { return blocked.load(); }));
    for (std::size_t i = 0; i < ThreadPool::most_queued_jobs; ++i) pool.submit([&] { ++ran; });
    EXPECT_EQ(ran, 0U);
    pool.submit([&] { ++ran; });
    EXPECT_EQ(ran, 1U);
    released = true;
  }
  EXPECT_EQ(ran, ThreadPool::most_queued_jobs + 1);
}

TEST(ThreadPool, StartsNoThreadUnaskedAndWorksWithoutAny) {
  ThreadPool pool(4);
  const NoNewThreads no_new_threads;
  std::thread::id ran_on;
  pool.submit([&] { ran_on = std::this_thread::get_id(); });
  EXPECT_TRUE(ran_on == std::this_thread::get_id());
}

TEST(ForEachIndex, VisitsEachIndexOnceAndPassesOnAnError) {
  for (const std::size_t count : {0, 1, 1000}) {
    std::vector<int> visits(count);
    support::for_each_index(count, [&](std::size_t index) { ++visits[index]; });
    EXPECT_EQ(visits, std::vector<int>(count, 1));
  }
  const auto fail_once = [](std::size_t index) {
    if (index == 50) throw std::length_error("x");
  };
  EXPECT_THROW(support::for_each_index(100, fail_once), std::length_error);
}

TEST(Background, BoundsItsBacklogAndFinishesEveryJob) {
  constexpr std::size_t most_running = 3;
  std::atomic<std::size_t> ran{0};
  support::Background background;
  for (std::size_t added = 1; added <= 500; ++added) {
    background.add([&] {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      ++ran;
    });
    ASSERT_LE(added - ran, support::Background::most_waiting_jobs + most_running);
  }
  background.finish();
  EXPECT_EQ(ran, 500U);
  EXPECT_EQ(background.error(), "");
}

TEST(Background, KeepsTheFirstErrorAndGoesOn) {
  bool ran = false;
  support::Background background;
  background.add([] { throw std::runtime_error("first"); });
  background.finish();
  background.add([] { throw std::runtime_error("second"); });
  background.add([&] { ran = true; });
  background.finish();
  EXPECT_EQ(background.error(), "first");
  EXPECT_TRUE(ran);
}

TEST(Background, CommitsTracesThatNeedThePoolThemselves) {
  const os::ScratchDir scratch;
  std::string text;
  while (text.size() < 6 << 20) text += std::string(10'000, 'x') + std::to_string(text.size());
  support::Background background;
  for (const char* name : {"a", "b", "c"}) {
    background.add([&, name] {
      results::TraceFile trace(scratch.path());
      for (std::size_t at = 0; at < text.size(); at += 10'000) {
        trace.compress_if_full();
        trace.append(std::string_view(text).substr(at, 10'000));
      }
      create_directory(scratch.path() / name);
      trace.commit(scratch.path() / name);
    });
  }
  background.finish();
  ASSERT_EQ(background.error(), "");
  std::string read_back;
  results::read_decompressed(scratch.path() / "c/trace.json.gz",
                             [&](std::string_view piece) { read_back += piece; });
  EXPECT_TRUE(read_back == text);
}

}  // namespace
}  // namespace gpuharness::test

#include "harness/shake/streams/stream_hold.hpp"

#include <gtest/gtest.h>

#include "common/os/clock.hpp"
#include "tests/unit/process/support.hpp"

namespace gpuharness::shake {
namespace {

/// A stream is held for far longer than a test takes. Its host function runs on a thread.
class HeldStream : public testing::Test {
 protected:
  HeldStream() {
    hold_.begin(held_, os::now_ns() + 60'000'000'000);
    hold_.note_work(held_);
  }
  ~HeldStream() override {
    hold_.end();
    if (sleeper_.joinable()) sleeper_.join();
  }

  static void* find(const char* symbol) {
    const auto launch = +[](CUstream, void (*function)(void*), void* data) {
      sleeper_ = std::thread(function, data);
      return CUDA_SUCCESS;
    };
    return symbol == std::string("cuLaunchHostFunc") ? reinterpret_cast<void*>(launch) : nullptr;
  }

  static inline std::thread sleeper_;
  const intercept::Driver driver_{find};
  CUstream held_ = testing_support::stream(1);
  StreamHold hold_{driver_};
};

TEST_F(HeldStream, GoesOnOnceTheHostWaitsForIt) {
  EXPECT_EQ(hold_.held_stream(), held_);
  EXPECT_TRUE(hold_.end_if_alone());
  EXPECT_EQ(hold_.held_stream(), nullptr);
  EXPECT_TRUE(hold_.take_early_end());
  EXPECT_FALSE(hold_.take_early_end());
}

TEST_F(HeldStream, StaysHeldWhileAnotherStreamMayOvertakeIt) {
  hold_.note_work(testing_support::stream(2));
  EXPECT_FALSE(hold_.end_if_alone());
  EXPECT_EQ(hold_.held_stream(), held_);
}

TEST_F(HeldStream, StaysHeldWhileAnotherThreadMayOvertakeIt) {
  std::thread([&] { hold_.note_work(held_); }).join();
  EXPECT_FALSE(hold_.end_if_alone());
}

TEST_F(HeldStream, StopsReckoningWithThreadsThatKeepToOneStream) {
  std::thread([&] { hold_.note_work(held_); }).join();
  const auto hold_again = [&] {
    hold_.end();
    sleeper_.join();
    hold_.begin(held_, os::now_ns() + 60'000'000'000);
  };
  for (std::uint64_t i = 0; i < StreamHold::holds_for_other_threads; ++i) {
    EXPECT_FALSE(hold_.end_if_alone());
    hold_again();
  }
  EXPECT_TRUE(hold_.end_if_alone());
  hold_.note_work(testing_support::stream(2));
  hold_again();
  EXPECT_FALSE(hold_.end_if_alone());
}

TEST_F(HeldStream, GoesOnIfACallTurnsOutToWaitForIt) {
  hold_.end_if_blocked_in([] { return sleeper_.join(), CUDA_SUCCESS; });
  EXPECT_TRUE(hold_.take_early_end());
}

}  // namespace
}  // namespace gpuharness::shake

#include "harness/shake/bounds/guard_pages.hpp"

#include <gtest/gtest.h>

#include <map>

namespace gpuharness::shake {
namespace {

constexpr std::uint64_t page = 2 << 20;

/// The driver counts its pages and reservations, and accepts every other call.
class MappedPages : public testing::Test {
 protected:
  MappedPages() { pages_made_ = pages_alive_ = reservations_ = 0; }

  static void* find(const char* symbol) {
    const auto granularity = +[](std::size_t* bytes) { return *bytes = page, CUDA_SUCCESS; };
    const auto create = +[] { return ++pages_made_, ++pages_alive_, CUDA_SUCCESS; };
    const auto release = +[] { return --pages_alive_, CUDA_SUCCESS; };
    const auto reserve =
        +[](CUdeviceptr* start) { return *start = ++reservations_ << 40, CUDA_SUCCESS; };
    const auto accept = +[] { return CUDA_SUCCESS; };
    const std::map<std::string, void*> functions{
        {"cuMemGetAllocationGranularity", reinterpret_cast<void*>(granularity)},
        {"cuMemCreate", reinterpret_cast<void*>(create)},
        {"cuMemRelease", reinterpret_cast<void*>(release)},
        {"cuMemAddressReserve", reinterpret_cast<void*>(reserve)}};
    return functions.contains(symbol) ? functions.at(symbol) : reinterpret_cast<void*>(accept);
  }

  static inline std::uint64_t pages_made_, pages_alive_, reservations_;
  const intercept::Driver driver_{find};
  GuardPages pages_{driver_, 1 << 30};
};

TEST_F(MappedPages, AFreedPageServesAgainAtOtherAddresses) {
  const auto first = pages_.map(0, 100, 100).value();
  pages_.unmap(first);
  const auto second = pages_.map(0, 100, 100).value();
  EXPECT_FALSE(first.was_used);
  EXPECT_TRUE(second.was_used);
  EXPECT_GE(second.begin(), first.end());
  EXPECT_EQ(pages_made_, 1U);
  EXPECT_EQ(reservations_, 1U);
}

TEST_F(MappedPages, FewAreKeptAndAllCanBeReleased) {
  std::vector<GuardPages::Slot> slots{pages_.map(0, 3 * page, 3 * page).value()};
  for (int i = 0; i < 100; ++i) slots.push_back(pages_.map(0, 100, 100).value());
  for (const auto& slot : slots) pages_.unmap(slot);
  EXPECT_EQ(pages_alive_, GuardPages::most_spare_pages);
  EXPECT_FALSE(pages_.map(0, 3 * page, 3 * page).value().was_used);
  EXPECT_TRUE(pages_.release_spare_pages());
  EXPECT_EQ(pages_alive_, 1U);
}

}  // namespace
}  // namespace gpuharness::shake

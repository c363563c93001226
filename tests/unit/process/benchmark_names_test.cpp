#include "listeners/benchmark/benchmark_names.hpp"

#include <gtest/gtest.h>

namespace gpuharness::listeners {
namespace {

/// Which of two benchmarks that differ only in their timer each run is taken for.
std::string twins_for(std::uint64_t repetitions, std::initializer_list<long long> runs) {
  BenchmarkNames names({"Sort", "Sort/real_time"}, repetitions);
  std::string found;
  for (const auto iterations : runs)
    found += names.identify({"", "Sort", nullptr, 0, 1, iterations}) == "Sort" ? 'a' : 'b';
  return found;
}

TEST(BenchmarkNames, TwinsAreToldApartByTheirRuns) {
  EXPECT_EQ(twins_for(1, {1, 10, 100, 1, 10}), "aaabb");
  EXPECT_EQ(twins_for(3, {1, 10, 10, 10, 1, 20, 20, 20}), "aaaabbbb");
  EXPECT_EQ(twins_for(2, {1, 1, 1, 1}), "aabb");
  EXPECT_EQ(twins_for(2, {5, 5, 9, 9}), "aabb");
}

}  // namespace
}  // namespace gpuharness::listeners

#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace gpuharness::support {

/// Calls `work` with each index below `count`, on several cores. Passes on what it throws.
template <class DeviceWork>
void for_each_index(std::size_t count, const DeviceWork& work) {
  std::atomic<std::size_t> next{0};
  const auto serve = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::future<void>> helpers;
  const auto threads = std::min<std::size_t>({std::thread::hardware_concurrency(), 8, count / 2});
  for (std::size_t i = 1; i < threads; ++i)
    helpers.push_back(std::async(std::launch::async, serve));
  serve();
  for (auto& helper : helpers) helper.get();
}

}  // namespace gpuharness::support

#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace gpuharness::support {

/// Does jobs on a few threads, which start with the first. A full queue makes the caller wait.
class Background {
 public:
  Background() = default;
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() { finish(); }

  void add(std::function<void()> job);
  /// Returns when all are done.
  void finish();
  /// The message of the first exception that a job threw; empty if none has.
  std::string error();

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable has_job_;
  std::condition_variable has_room_;
  std::deque<std::function<void()>> jobs_;
  std::vector<std::thread> threads_;
  bool finishing_ = false;
  std::string error_;
};

}  // namespace gpuharness::support

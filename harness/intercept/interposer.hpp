#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/journal/records.hpp"
#include "common/os/clock.hpp"

/// Sees every launch without CUPTI, so that cuda-gdb and compute-sanitizer still work in the
/// process. It numbers and journals launches exactly as the CUPTI callbacks do.
namespace gpuharness::capture {

/// A launch that the driver has not yet seen.
class PendingLaunch {
 public:
  struct Kernel {
    void* function = nullptr;  ///< Null for a graph.
    void** arguments = nullptr;
  };

  PendingLaunch(const journal::Launch& record, const char* symbol, Kernel kernel, void* stream)
      : record_(record), symbol_(symbol), kernel_(kernel), stream_(stream) {}

  /// The bytes of each; none for a graph, or if the driver cannot tell.
  std::vector<std::string_view> arguments() const;

  std::uint64_t number() const { return record_.number; }
  std::string kernel() const;

  /// Waits until the launch's context is idle, or only its stream while a graph is being captured.
  /// Gives the driver's result, or nothing at the limit.
  std::optional<int> wait_for_device(os::Seconds limit) const;

 private:
  const journal::Launch& record_;
  const char* symbol_;
  Kernel kernel_;
  void* stream_;
};

/// Must call `submit` once, and return what it returned.
using LaunchHook = int (*)(const PendingLaunch& launch, const std::function<int()>& submit);

/// Must come before the program's first CUDA call. Throws std::runtime_error.
void interpose_launches(LaunchHook hook);

/// Calls `prepare` with the stream of each launch that is not being captured into a graph, just
/// before it and inside OwnCalls. It works beside CUPTI too. The same conditions hold.
void prepare_launches(void (*prepare)(void* stream));

}  // namespace gpuharness::capture

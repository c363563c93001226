#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "harness/intercept/interceptor.hpp"
#include "harness/intercept/launch_numbering.hpp"
#include "harness/intercept/stream_captures.hpp"

namespace gpuharness::intercept {

/// Leads each intercepted CUDA call through the interceptors, in the order in which they were
/// added, and then to the driver. It needs no CUPTI, so it also works under cuda-gdb and
/// compute-sanitizer. redirect_entry_points() makes the program's calls arrive here.
///
/// Interceptors never see the harness's own calls. Nor do they see launches and transfers that are
/// being captured into a graph, because those run nothing yet.
class Chain {
 public:
  Chain(const StreamCaptures& stream_captures, LaunchNumbering& numbering)
      : stream_captures_(stream_captures), numbering_(numbering) {}

  /// Appends an interceptor. All must be added before the program's first CUDA call.
  template <class Link, class... Args>
  Link& add(Args&&... args) {
    links_.push_back(std::make_unique<Link>(std::forward<Args>(args)...));
    return static_cast<Link&>(*links_.back());
  }

  /// The CallGroups that any interceptor asks for.
  unsigned groups() const;

  /// Lets all later calls go straight to the driver, as they must in a forked child.
  void stop() { stopped_ = true; }

  /// Whether the calling thread's calls go straight to the driver.
  bool is_bypassed() const;

  CUresult launch(LaunchCall call, Next driver);
  CUresult allocate(const AllocationCall& call, Next driver);
  CUresult reserve(const ReserveCall& call, Next driver);
  CUresult release(const ReleaseCall& call, Next driver);
  CUresult transfer(const TransferCall& call, Next driver);
  CUresult copy(const CopyCall& call, Next driver);
  CUresult destroy_context(const DestroyContextCall& call, Next driver);

  void begin_case(const std::string& name, bool is_replay_target);
  void end_case();
  void note_variable(const FoundVariable& variable);
  void note_failure(const FailedAssertion& failure);

 private:
  template <class Call>
  CUresult pass_on(CUresult (Interceptor::*handler)(const Call&, Next), const Call& call,
                   Next driver, std::size_t position = 0);

  const StreamCaptures& stream_captures_;
  LaunchNumbering& numbering_;
  std::vector<std::unique_ptr<Interceptor>> links_;
  std::atomic<bool> stopped_{false};
};

}  // namespace gpuharness::intercept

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
    return insert<Link>(links_.size() - last_links_, std::forward<Args>(args)...);
  }

  /// Adds an interceptor that stays behind all that add() appends, even later. It can stand in for
  /// the driver, while the others see the same addresses as the program.
  template <class Link, class... Args>
  Link& add_last(Args&&... args) {
    ++last_links_;
    return insert<Link>(links_.size(), std::forward<Args>(args)...);
  }

  /// The CallGroups that any interceptor asks for.
  unsigned groups() const;

  /// Lets all later calls go straight to the driver, as they must in a forked child.
  void stop() { stopped_ = true; }

  /// Whether the calling thread's calls go straight to the driver.
  bool is_bypassed() const;

  CUresult launch(LaunchCall call, Next driver);
  CUresult upload_graph(const UploadGraphCall& call, Next driver);
  CUresult allocate(const AllocationCall& call, Next driver);
  CUresult reserve(const ReserveCall& call, Next driver);
  CUresult release(const ReleaseCall& call, Next driver);
  CUresult transfer(const TransferCall& call, Next driver);
  CUresult copy(const CopyCall& call, Next driver);
  CUresult wait(const WaitCall& call, Next driver);
  CUresult destroy_context(const DestroyContextCall& call, Next driver);

  /// Calls one of the Interceptor's functions that return nothing, on every interceptor.
  template <class... Parameters, class... Args>
  void tell(void (Interceptor::*handler)(Parameters...), const Args&... args) {
    if (is_bypassed()) return;
    for (const auto& link : links_) (*link.*handler)(args...);
  }

  void begin_case(const std::string& name, bool is_replay_target);
  void end_case();
  void note_failure(const FailedAssertion& failure);

 private:
  template <class Link, class... Args>
  Link& insert(std::size_t position, Args&&... args) {
    auto link = std::make_unique<Link>(std::forward<Args>(args)...);
    Link& added = *link;
    links_.insert(links_.begin() + static_cast<std::ptrdiff_t>(position), std::move(link));
    return added;
  }

  template <class Call>
  CUresult pass_on(CUresult (Interceptor::*handler)(const Call&, Next), const Call& call,
                   Next driver, std::size_t position = 0);

  const StreamCaptures& stream_captures_;
  LaunchNumbering& numbering_;
  std::vector<std::unique_ptr<Interceptor>> links_;
  std::size_t last_links_ = 0;
  std::atomic<bool> stopped_{false};
};

}  // namespace gpuharness::intercept

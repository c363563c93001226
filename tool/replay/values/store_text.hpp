#pragma once

#include <string>

#include "common/protocol/value_passes.hpp"
#include "tool/analysis/findings.hpp"
#include "tool/analysis/kernel_names.hpp"
#include "tool/results/host_calls.hpp"

namespace gpuharness::replay {

/// The store by which a launch left its value, of those that were seen.
struct DecidingStore {
  const protocol::trace::Store* store = nullptr;  ///< It is null if none of them is that store.
  const protocol::trace::StoreSite* site = nullptr;
  bool is_only_thread = false;  ///< No other thread was seen to store the value, or to update it.
};

DecidingStore deciding_store(const protocol::trace::Write& write);

/// Puts the writes that replays of one case have reported into words.
class StoreText {
 public:
  explicit StoreText(const results::Result& result);

  /// As results::HostCalls::Call::text.
  const std::string& at_call(const std::string& stack) { return calls_.in(stack).text; }

  /// Such as "launch 2, triple, at stats.cu:25".
  std::string launch_and_line(const protocol::trace::Write& write);

  /// Such as ", block (4,0,0) thread (7,0,0)", or what is known instead.
  static std::string threads(const protocol::trace::Write& write);

  /// Sets the finding's launch, kernel, line and thread to those of `write`.
  void place_finding(const protocol::trace::Write& write, analysis::Finding& finding);

  /// Lines on how the store was reached, on other stores, and on what is missing.
  os::Strings remarks(const protocol::trace::Write& write, const std::string& why_no_stores);

 private:
  analysis::KernelLabels labels_;
  results::HostCalls calls_;
};

}  // namespace gpuharness::replay

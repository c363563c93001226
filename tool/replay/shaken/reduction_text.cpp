#include "tool/replay/shaken/reduction_text.hpp"

#include <fmt/format.h>

#include "tool/replay/shaken/device_text.hpp"

namespace gpuharness::replay {
namespace {

using journal::Operation;
using settings::Shake;
using Description = std::variant<analysis::Finding, std::string>;

class ReductionText {
 public:
  ReductionText(const Reduction& reduction, const results::Result& result)
      : reduction_(reduction), labels_(result.kernel_labels()), calls_(result) {}

  Description of_one_step() {
    if (reduction_.studied == Shake::streams) return of_streams();
    return reduction_.studied == Shake::warps ? of_warps() : of_memory();
  }

 private:
  /// Such as "launch 2, scale, at stats.cu:12" or "the copy of 64 bytes at stats.cu:9".
  std::string name_of(const ShakenStep& step) {
    const std::string& at = calls_.in(step.host_stack).text;
    if (step.operation == Operation::launch) return launch_of(step) + (at.empty() ? "" : ",") + at;
    if (step.operation == Operation::release) return "the stream-ordered free" + at;
    const std::string size =
        step.bytes > 0 ? " of " + os::counted(step.bytes, "byte", "bytes") : "";
    return (step.operation == Operation::copy ? "the copy" : "the memset") + size + at;
  }

  std::string launch_of(const ShakenStep& step) const {
    return fmt::format("launch {}, {}", step.launch,
                       step.kernel.empty() ? "a graph" : labels_.of(step.kernel));
  }

  analysis::Finding finding_at(const ShakenStep& step, const char* rule, std::string message,
                               os::Strings details) {
    const os::Frame& call = calls_.in(step.host_stack).frame;
    details.push_back("found by GPUHARNESS_SHAKE=" + settings::shake_list(reduction_.kinds));
    return {.rule = rule,
            .message = std::move(message),
            .kernel = step.kernel,
            .file = call.file,
            .line = call.line,
            .launch = step.launch,
            .confirmed = true,
            .details = std::move(details)};
  }

  Description of_streams() {
    const ShakenStep& held = reduction_.step;
    if (!reduction_.overtaker) {
      return "the case fails if " + name_of(held) +
             " is delayed, even when nothing overtakes it, so it may depend on how long that takes";
    }
    const ShakenStep& overtaker = *reduction_.overtaker;
    std::string rival = name_of(overtaker) + " in another stream";
    if (reduction_.host_overtakes) {
      rival =
          "the host code after " + (overtaker.number == held.number ? "it" : name_of(overtaker));
    }
    return finding_at(
        reduction_.host_overtakes ? held : overtaker, "race",
        "the case fails if " + name_of(held) + " is overtaken by " + rival,
        {"it passes if that work has finished by then, and nothing makes sure of that",
         reduction_.host_overtakes ? "wait for the stream before the host uses or reuses the memory"
                                   : "order the two with an event, or put them in one stream"});
  }

  static const char* noun_for(const protocol::DeviceAccess& access) {
    constexpr std::array nouns{"read", "write", "atomic operation"};
    return nouns.at(static_cast<std::size_t>(access.kind));
  }

  static std::string pair_of(const protocol::Conflict& conflict) {
    const auto& [id, earlier, later, in_shared_memory, count] = conflict;
    return fmt::format("the {}{} races with the {}{} in {} memory", noun_for(earlier),
                       at_line_of(earlier), noun_for(later), at_line_of(later),
                       in_shared_memory ? "shared" : "global");
  }

  Description of_warps() {
    const ShakenStep& step = reduction_.step;
    const std::string delay =
        fmt::format("its warps {} in {} order", step.bytes < 2 ? "start" : "store",
                    step.bytes % 2 == 0 ? "rising" : "falling");
    if (reduction_.conflicts.empty()) {
      return fmt::format(
          "the case fails if {} is delayed so that {}, but no two warps were seen to use the same "
          "memory without a barrier; the result may depend on the order of atomic operations",
          name_of(step), delay);
    }
    const protocol::Conflict& first = reduction_.conflicts[0];
    const bool in_one_block = first.earlier.block == first.later.block;
    os::Strings details{
        fmt::format("the {} by {} came before the {} by {}, with no barrier between",
                    noun_for(first.earlier), thread_of(first.earlier), noun_for(first.later),
                    thread_of(first.later)),
        fmt::format("the case fails if only this launch is delayed, so that {}", delay)};
    if (reduction_.reordered_conflicts > 0) {
      details.emplace_back("in a replay that passed, these two never came in that order");
    } else if (reduction_.orders_were_compared) {
      details.emplace_back(
          "these two came in that order in a passing replay too, so another pair may be the cause");
    }
    constexpr std::size_t most_pairs = 3;
    std::set<std::set<std::string>> named;
    for (const protocol::Conflict& conflict : reduction_.conflicts) {
      const auto side = [](const auto& access) { return noun_for(access) + at_line_of(access); };
      if (named.size() < most_pairs &&
          named.insert({side(conflict.earlier), side(conflict.later)}).second &&
          &conflict != &first)
        details.push_back("also seen: " + pair_of(conflict));
    }
    details.emplace_back(in_one_block ? "put a barrier between them, or use atomic operations"
                                      : "use atomic operations, or a launch for each of them");
    if (first.earlier.frames.empty()) details.emplace_back("nvcc -lineinfo would add the lines");
    analysis::Finding finding =
        finding_at(step, "race", "in " + launch_of(step) + ", " + pair_of(first), details);
    place_at(first.earlier, finding);
    return finding;
  }

  Description of_memory() {
    const ShakenStep& step = reduction_.step;
    const std::string& at = calls_.in(step.host_stack).text;
    const std::string bytes = os::counted(step.bytes, "byte", "bytes");
    const std::string alone = "it passes without this one fill, so ";
    if (step.operation == Operation::launch) {
      return finding_at(step, "uninitialized-read",
                        "the case fails if shared memory holds 0xff bytes before " + name_of(step),
                        {alone + "a kernel reads shared memory that it has not written"});
    }
    const bool is_new = step.operation == Operation::allocation;
    return finding_at(step, is_new ? "uninitialized-read" : "use-after-free",
                      fmt::format("the case fails if the {} {}{} are filled with 0xff", bytes,
                                  is_new ? "allocated" : "freed", at),
                      {alone + (is_new ? "something reads them before they are written"
                                       : "something reads them afterwards")});
  }

  const Reduction& reduction_;
  analysis::KernelLabels labels_;
  results::HostCalls calls_;
};

}  // namespace

Description describe(const Reduction& reduction, const results::Result& result) {
  using Outcome = Reduction::Outcome;
  std::string fails_with = "the case passes unshaken and fails with GPUHARNESS_SHAKE=" +
                           settings::shake_list(reduction.kinds);
  switch (reduction.outcome) {
    case Outcome::fails_unshaken:
      return std::string("the case fails without shaking too") +
             (result.recorded_settings().bypasses_pools() ? " (any memory pools stayed off)" : "");
    case Outcome::does_not_recur:
      return "the failure did not recur in replays of the case alone, shaken or not";
    case Outcome::is_unsteady:
      return fails_with + ", but not every time, so no disturbance could be singled out";
    case Outcome::needs_no_step:
      return fails_with + ", even if nothing is delayed or filled" +
             (reduction.studied == Shake::warps ? "; patched kernels run more slowly" : "");
    case Outcome::needs_earlier_step:
      return fails_with + ", even if only the set-up before it is shaken";
    case Outcome::needs_one_step:
      return ReductionText(reduction, result).of_one_step();
    default:
      if (reduction.studied == Shake::bounds) return fails_with;
      return fails_with + ", but no single disturbance is enough" +
             (reduction.studied == Shake::memory
                  ? ""
                  : "; it may need several, or depend on how long its work takes");
  }
}

}  // namespace gpuharness::replay

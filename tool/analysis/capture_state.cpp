#include "tool/analysis/capture_state.hpp"

#include <algorithm>

#include "tool/analysis/kernel_names.hpp"

namespace gpuharness::analysis {

namespace {

/// Gives the first in alphabetical order, or an empty name if no such kernel ran.
std::string first_parent_kernel(const journal::Scope& scope, const journal::Names& names) {
  std::set<std::string> parents;
  for (const auto& [name, kernel] : scope.tally.kernels) {
    const bool ran = kernel.launched > 0 || kernel.replayed > 0;
    if (ran && names.parent_kernels.contains(name)) parents.insert(names.kernel(name));
  }
  return parents.empty() ? "" : KernelLabels().signature_or_label(*parents.begin());
}

/// CUPTI gives zeros and no error when something keeps it from counting.
std::uint64_t kernels_without_counts(const journal::Scope& scope) {
  std::set<journal::TextId> counted;
  for (const journal::LineCounts& line : scope.line_counts) {
    if (line.counts.instructions > 0) counted.insert(line.function);
  }
  return std::count_if(scope.tally.kernels.begin(), scope.tally.kernels.end(), [&](auto& kernel) {
    return kernel.second.launched > 0 && !counted.contains(kernel.first);
  });
}

}  // namespace

bool lacks_device_records(const CaptureState& state) {
  return std::any_of(state.notes.begin(), state.notes.end(), [](const std::string& note) {
    return note == launches_only_note || note == measured_kernels_note;
  });
}

bool has_children(const CaptureState& state) {
  return std::ranges::count(state.notes, children_note) > 0;
}

std::uint64_t launches_without_record(const journal::Scope& scope) {
  std::uint64_t launched = 0;
  std::uint64_t delivered = 0;
  for (const auto& [name, kernel] : scope.tally.kernels) {
    launched += std::max<std::int64_t>(kernel.launched, 0);
    delivered += kernel.delivered;
  }
  return launched - std::min(launched, delivered);
}

CaptureState capture_state(const journal::Scope& scope, const journal::Names& names,
                           settings::Detail detail, bool has_cupti) {
  using journal::NoticeKind;
  CaptureState state;
  os::Strings reasons;
  const auto add_reason = [&](std::uint64_t count, const char* singular, const char* plural) {
    if (count > 0) reasons.push_back(os::counted(count, singular, plural));
  };

  for (const auto& notice : scope.notices) {
    if (notice.kind == NoticeKind::finding) continue;
    if (notice.kind == NoticeKind::gap || notice.kind == NoticeKind::unavailable) {
      reasons.push_back(names.text(notice.text));
    } else {
      state.notes.push_back(names.text(notice.text));
    }
    state.dropped += notice.dropped;
  }
  if (std::ranges::any_of(scope.children, [](auto& child) { return child.records.used_gpu(); }))
    state.notes.emplace_back(children_note);
  if (scope.fault) reasons.push_back("the device faulted with " + names.text(scope.fault->error));
  for (const auto& gap : scope.gaps) {
    reasons.push_back(gap.reason);
    state.dropped += gap.dropped;
  }

  if (const auto parent = first_parent_kernel(scope, names); !parent.empty()) {
    reasons.push_back(os::shorten(parent, 200) +
                      " can launch work from the device, which CUPTI does not report");
  }

  if (detail == settings::Detail::launches) {
    state.notes.emplace_back(launches_only_note);
  } else if (detail == settings::Detail::lines || detail == settings::Detail::counters) {
    if (has_cupti) state.notes.emplace_back(measured_kernels_note);
    if (has_cupti && detail == settings::Detail::lines && reasons.empty())
      add_reason(kernels_without_counts(scope), "kernel has no counts", "kernels have no counts");
  } else if (has_cupti) {
    const std::uint64_t missing = launches_without_record(scope);
    add_reason(missing, "launch has no device record", "launches have no device record");
    // A record that was reported as lost is also missing here, and must not count twice.
    state.dropped = std::max(state.dropped, missing);
  }
  add_reason(scope.tally.untimed, "record has no times", "records have no times");
  state.dropped += scope.tally.untimed;
  state.totals_exact = reasons.empty();

  const std::uint64_t past_limit = scope.left_out + scope.memory.left_out();
  add_reason(past_limit, "event past GPUHARNESS_MAX_EVENTS is in the totals but not in the trace",
             "events past GPUHARNESS_MAX_EVENTS are in the totals but not in the trace");
  state.dropped += past_limit;
  state.complete = reasons.empty();
  state.reason = os::join(reasons, "; ");
  return state;
}

}  // namespace gpuharness::analysis

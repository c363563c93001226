#include "tool/replay/comparison/first_difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tool/analysis/kernel_names.hpp"

namespace gpuharness::replay::comparison {
namespace {

analysis::KernelLabels labels_of(const Build& failing, const Build& good) {
  std::set<const std::string*> distinct(failing.kernels.begin(), failing.kernels.end());
  distinct.insert(good.kernels.begin(), good.kernels.end());
  os::Strings names;
  for (const std::string* name : distinct) names.push_back(*name);
  return analysis::KernelLabels(std::move(names));
}

/// Launches are paired by their kernels alone, which goes wrong if one build leaves out one of
/// several launches of a kernel.
bool may_be_paired_wrongly(const Build& failing, const Build& good, const std::string& kernel) {
  const auto launches = std::min(std::ssize(failing.kernels), std::ssize(good.kernels));
  const auto count_in = [&](const Build& build) {
    return std::count_if(build.kernels.begin(), build.kernels.begin() + launches,
                         [&](const std::string* name) { return *name == kernel; });
  };
  return count_in(failing) != count_in(good);
}

/// Goes through the pairs of launches, and keeps note of those that only one build makes.
class BuildWalk {
 public:
  BuildWalk(const Build& failing, const Build& good, std::optional<double> tolerance,
            const std::function<void()>& on_launch)
      : failing_(failing),
        good_(good),
        on_launch_(on_launch),
        launches_(failing, good, tolerance),
        labels_(labels_of(failing, good)) {}

  /// Goes on to the next launch whose output differs.
  std::optional<Difference> next_difference() {
    while (next_.failing <= failing_.kernels.size()) {
      const auto pair = next_pair(failing_, good_, next_);
      if (!pair || pair->failing != next_.failing || pair->good != next_.good) {
        note_unpaired(pair.value_or(LaunchPair{next_.failing + 1, next_.good + 1}));
      }
      if (!pair) return stop("the two builds launch different kernels from there on");
      const LaunchImage* ours = failing_.replay->launch(pair->failing);
      const LaunchImage* theirs = good_.replay->launch(pair->good);
      if (ours == nullptr || theirs == nullptr) {
        return stop("the replays ran out of time or disk space, or did not repeat themselves");
      }
      next_ = {pair->failing + 1, pair->good + 1};
      if (on_launch_) on_launch_();
      if (auto found = launches_.compare(*pair, *ours, *theirs)) return found;
    }
    return std::nullopt;
  }

  /// Gives "launch 2, triple".
  std::string launch_text(const Build& build, std::uint64_t launch) const {
    return fmt::format("launch {}, {}", launch, labels_.of(build.kernel(launch)));
  }

  os::Strings remarks() const { return launches_.remarks(); }

  /// Names the first launch that only one build makes, if one has been passed.
  const std::optional<analysis::Finding>& first_unpaired() const { return first_unpaired_; }

  /// Says why a walk that has ended found no difference.
  std::string why_none() const {
    const std::string compared = os::counted(next_.failing - 1, "launch", "launches");
    if (!why_stopped_.empty()) {
      return fmt::format("no output differs in the first {}, and the rest were not compared: {}",
                         compared, why_stopped_);
    }
    std::string text = fmt::format("no output differs in the {} before the failure", compared);
    if (next_.good > good_.kernels.size()) return text;
    return fmt::format("{}; the good build goes on with {}", text, launch_text(good_, next_.good));
  }

 private:
  std::nullopt_t stop(std::string why) {
    why_stopped_ = std::move(why);
    return std::nullopt;
  }

  /// The launches from `next_` up to `pair` have no counterparts.
  void note_unpaired(LaunchPair pair) {
    if (first_unpaired_) return;
    const std::string ours = launch_text(failing_, next_.failing);
    std::string message = "the good build does not make " + ours;
    if (pair.good > next_.good && next_.good <= good_.kernels.size()) {
      message = fmt::format("the good build makes its {}, {} this build's {}",
                            launch_text(good_, next_.good),
                            pair.failing == next_.failing ? "before" : "in place of", ours);
    }
    first_unpaired_ = {.rule = first_difference_rule,
                       .message = message,
                       .kernel = failing_.kernel(next_.failing),
                       .launch = next_.failing};
  }

  const Build& failing_;
  const Build& good_;
  const std::function<void()>& on_launch_;
  LaunchComparison launches_;
  analysis::KernelLabels labels_;
  LaunchPair next_;
  std::optional<analysis::Finding> first_unpaired_;
  std::string why_stopped_;
};

}  // namespace

FirstDifference find_first_difference(const Build& failing, const Build& good,
                                      std::optional<double> tolerance,
                                      const std::function<void()>& on_launch) {
  BuildWalk walk(failing, good, tolerance, on_launch);
  FirstDifference found{.element = walk.next_difference(), .remarks = walk.remarks()};
  const auto unpaired = walk.first_unpaired();
  if (!found.element) {
    found.finding = unpaired;
    found.remarks.push_back(walk.why_none());
    return found;
  }
  const Difference& first = *found.element;
  found.finding = {
      .rule = first_difference_rule,
      .message = fmt::format("{}, is the first whose output differs: {}",
                             walk.launch_text(failing, first.launch), first.description),
      .kernel = failing.kernel(first.launch),
      .launch = first.launch,
      .element = first.offset / first.width,
      .details = first.details};
  os::Strings& details = found.finding->details;
  if (unpaired) details.push_back("the builds launch different kernels: " + unpaired->message);
  if (!unpaired && may_be_paired_wrongly(failing, good, found.finding->kernel))
    details.emplace_back(
        "the builds launch that kernel a different number of times, so these two launches may not "
        "correspond");
  // Another order is a bug in a transposition, and harmless in a queue. The user knows which it is.
  auto later = found.element;
  while (later && later->is_reordering) later = walk.next_difference();
  if (later && first.is_reordering) {
    details.push_back(fmt::format("if that order does not matter, see {}: {}",
                                  walk.launch_text(failing, later->launch), later->description));
  }
  return found;
}

}  // namespace gpuharness::replay::comparison

#include "tool/replay/shaken/reduction.hpp"

#include <algorithm>
#include <span>

namespace gpuharness::replay {
namespace {

using protocol::pass::Reshake;
using settings::Shake;
using Outcome = Reduction::Outcome;

/// Gives the first of `count` positions for which `holds` is true, or `count`. It must be false
/// before that position and true from there on. Early positions take the fewest trials.
std::size_t first_position(std::size_t count, const std::function<bool(std::size_t)>& holds) {
  std::size_t low = 0;
  std::size_t high = count;
  for (std::size_t stride = 1; low < high; stride *= 2) {
    const std::size_t middle = std::min(low + stride - 1, low + (high - low) / 2);
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

class Reducer {
 public:
  explicit Reducer(const RunTrial& run) : run_(run) {}

  Reduction reduce(const std::set<Shake>& kinds) {
    if (run_({.kinds = "off"}).failed) return {Outcome::fails_unshaken};
    const auto failing = find_kinds(kinds);
    if (!failing) return {Outcome::does_not_recur};
    found_.outcome = Outcome::needs_kinds;
    if (found_.studied == Shake::bounds) return found_;
    if (with_only({}).failed) {
      found_.outcome = Outcome::needs_no_step;
    } else {
      find_step(*failing);
    }
    // A case that fails at random may have led the search astray.
    const bool has_step = found_.outcome == Outcome::needs_one_step;
    for (int round = 0; round < (has_step ? 2 : 1); ++round) {
      if (run_({.kinds = "off"}).failed) return {Outcome::fails_unshaken};
      if (has_step && !with_only({found_.step.number}).failed)
        return {Outcome::is_unsteady, found_.kinds};
    }
    return found_;
  }

 private:
  /// Bounds has no steps to study, so it comes last.
  static constexpr std::array study_order{Shake::streams, Shake::warps, Shake::memory,
                                          Shake::bounds};

  std::optional<Trial> fails_with(const std::set<Shake>& kinds) {
    const Shake studied = *std::find_if(study_order.begin(), study_order.end(),
                                        [&](Shake kind) { return kinds.contains(kind); });
    Trial trial = run_({.kinds = settings::shake_list(kinds), .studied = studied});
    if (!trial.failed) return std::nullopt;
    found_.kinds = kinds;
    found_.studied = studied;
    return trial;
  }

  std::optional<Trial> find_kinds(const std::set<Shake>& kinds) {
    for (const Shake kind : study_order) {
      if (auto trial = kinds.contains(kind) ? fails_with({kind}) : std::nullopt) return trial;
    }
    auto failing = fails_with(kinds);
    if (!failing) failing = fails_with(kinds);
    for (const Shake kind : kinds) {
      std::set<Shake> fewer = found_.kinds;
      fewer.erase(kind);
      if (auto trial = fewer.size() > 1 ? fails_with(fewer) : std::nullopt) failing = trial;
    }
    return failing;
  }

  Trial with_only(std::vector<std::uint64_t> numbers, Reshake request = {}) {
    request.kinds = settings::shake_list(found_.kinds);
    request.studied = found_.studied;
    request.is_restricted = true;
    request.only = std::move(numbers);
    return run_(request);
  }

  /// Halving fails where two steps of one half undo each other, as two delayed streams can.
  std::optional<std::uint64_t> one_that_fails(std::span<const std::uint64_t> numbers) {
    constexpr std::size_t most_tried_alone = 16;
    const auto fails = [&](std::span<const std::uint64_t> some) {
      return with_only({some.begin(), some.end()}).failed;
    };
    while (numbers.size() > 2) {
      const auto first = numbers.first(numbers.size() / 2);
      const auto second = numbers.subspan(first.size());
      if (fails(first)) {
        numbers = first;
      } else if (fails(second)) {
        numbers = second;
      } else {
        break;
      }
    }
    for (const std::uint64_t& number : numbers.first(std::min(numbers.size(), most_tried_alone))) {
      if (fails({&number, 1})) return number;
    }
    return std::nullopt;
  }

  void find_step(const Trial& failing) {
    // Poison in freed memory also reaches a new allocation in its place, which is then the cause.
    std::array<std::vector<std::uint64_t>, 2> applied;
    for (const ShakenStep& step : failing.steps) {
      if (step.is_applied != 0)
        applied.at(step.operation == journal::Operation::release ? 1 : 0).push_back(step.number);
    }
    auto number = one_that_fails(applied[0]);
    if (!number) number = one_that_fails(applied[1]);
    if (!number && found_.studied != Shake::streams) number = 0;
    const Trial again = number ? with_only({*number}) : Trial{};
    if (!again.failed) return;
    if (number == 0U) {
      found_.outcome = Outcome::needs_earlier_step;
      return;
    }
    const auto step = std::find_if(again.steps.begin(), again.steps.end(),
                                   [&](const ShakenStep& each) { return each.number == number; });
    if (step == again.steps.end()) return;
    found_.outcome = Outcome::needs_one_step;
    found_.step = *step;
    if (found_.studied == Shake::streams) find_overtaker({step, again.steps.end()});
    if (found_.studied == Shake::warps) find_conflicts();
  }

  /// `steps` begins with the one that is held back, and has all that followed while it was.
  void find_overtaker(std::vector<ShakenStep> steps) {
    // Position 2N is just after step N, and 2N + 1 is just before the next one.
    const std::size_t position = first_position(2 * steps.size() - 1, [&](std::size_t each) {
      const std::uint64_t moment = 2 * steps[each / 2].number + 1 + each % 2;
      return with_only({found_.step.number}, {.catch_up_at = moment}).failed;
    });
    if (position == 0) return;
    found_.overtaker = steps[position / 2];
    found_.host_overtakes = position % 2 == 1;

    // Holding a step back holds all that follow it in its stream, and one of those may matter.
    steps.resize((position + 1) / 2);
    steps.erase(steps.begin());
    std::erase_if(steps, [&](const ShakenStep& each) {
      return each.stream != found_.step.stream || each.operation == journal::Operation::release;
    });
    const std::size_t still_failing = first_position(
        steps.size(), [&](std::size_t each) { return !with_only({steps[each].number}).failed; });
    if (still_failing > 0) found_.step = steps[still_failing - 1];
  }

  void find_conflicts() {
    const Reshake watch{.watched_launch = found_.step.launch};
    Trial delayed = with_only({found_.step.number}, watch);
    const Trial undelayed = with_only({}, watch);
    found_.orders_were_compared = delayed.failed && !undelayed.failed;
    const auto is_reordered = [&](const protocol::Conflict& conflict) {
      return found_.orders_were_compared &&
             std::none_of(undelayed.conflicts.begin(), undelayed.conflicts.end(),
                          [&](const auto& other) { return other.id == conflict.id; });
    };
    // Correct code hands data over through atomic operations, so those are the least suspect.
    const auto rank = [&](const protocol::Conflict& conflict) {
      using Kind = protocol::DeviceAccess::Kind;
      const bool has_atomic =
          conflict.earlier.kind == Kind::atomic || conflict.later.kind == Kind::atomic;
      return std::tuple(!is_reordered(conflict), has_atomic, conflict.earlier.kind != Kind::read,
                        ~conflict.count, conflict.id);
    };
    std::sort(delayed.conflicts.begin(), delayed.conflicts.end(),
              [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    found_.reordered_conflicts =
        std::count_if(delayed.conflicts.begin(), delayed.conflicts.end(), is_reordered);
    found_.conflicts = std::move(delayed.conflicts);
  }

  const RunTrial& run_;
  Reduction found_;
};

}  // namespace

Reduction reduce_shaking(const std::set<Shake>& kinds, const RunTrial& run) {
  return Reducer(run).reduce(kinds);
}

}  // namespace gpuharness::replay

#include "tool/replay/values/history.hpp"

#include <algorithm>
#include <utility>

namespace gpuharness::replay {
namespace {

using Kind = trace::Write::Kind;

constexpr std::size_t most_stays = 12;

Stay stay_in(trace::Place place, const trace::WatchReport& report) {
  return {place, report.allocation_stack, report.variable, report.last_write, report.why_no_stores};
}

/// The launch from which on stores matter: the one that wrote the element, or else the next.
std::uint64_t step_to_inspect(const trace::WatchReport& report) {
  return report.last_write.kind == Kind::launch ? report.last_write.step : report.next_launch_step;
}

trace::Alteration alteration_before(std::uint64_t step, trace::Place place, std::string bytes) {
  return {trace::Alteration::When::before_step, step, place, bytes.size(), std::move(bytes)};
}

class Tracer {
 public:
  Tracer(const Element& element, const RunTrace& run, History& history)
      : element_(element), run_(run), history_(history) {}

  void trace(const Recurs& recurs) {
    trace::Watch watch{element_.place, element_.bytes.size(), element_.step};
    auto replay = run_({.watch = watch});
    if (!replay || !replay->watch.is_complete || !recurs(*replay)) {
      history_.why_incomplete =
          "the failure does not recur with a wait after each launch, which can hide a race "
          "between streams; try GPUHARNESS_SHAKE=streams";
      return;
    }
    element_.bytes = replay->watch.value;
    while (true) {
      const trace::WatchReport report = add_stay(watch, std::move(replay->watch));
      const auto earlier = earlier_stay(watch, report);
      if (earlier) replay = run_({.watch = *earlier});
      // A buffer may have changed unseen, as the host's copy can between a download and an upload.
      if (!earlier || !replay || !replay->watch.is_complete ||
          replay->watch.value != element_.bytes) {
        history_.stays.back().moved_from.reset();
        return look_around_origin(watch, report);
      }
      watch = *earlier;
    }
  }

 private:
  /// Comparing memory misses a store of the value that was there already, so the launches from the
  /// last change on are watched through the Sanitizer API too.
  trace::WatchReport add_stay(const trace::Watch& watch, trace::WatchReport report) {
    Stay& stay = history_.stays.emplace_back(stay_in(watch.place, report));
    report = inspected(watch, std::move(report));
    stay = stay_in(watch.place, report);
    if (auto later = with_unseen_write(watch, report)) {
      report = std::move(*later);
      stay.write = report.last_write;
    }
    return report;
  }

  trace::WatchReport inspected(trace::Watch watch, trace::WatchReport report) const {
    for (int round = 0; round < 2; ++round) {
      const std::uint64_t step = step_to_inspect(report);
      if (step == 0 || step == watch.inspected_step) break;
      watch.inspected_step = step;
      watch.has_graphs |= report.has_graphs;
      auto closer = watch_stores(run_, watch);
      if (closer && closer->value == report.value) {
        report = std::move(*closer);
      } else {
        // Patched kernels run at another pace, which may change the outcome of a race.
        report.why_no_stores = "the value differs when the kernel is instrumented";
      }
    }
    return report;
  }

  /// Stores that the Sanitizer API cannot see, or all of them without it, show once the element has
  /// another value beforehand.
  std::optional<trace::WatchReport> with_unseen_write(trace::Watch watch,
                                                      const trace::WatchReport& report) const {
    const trace::Write& write = report.last_write;
    const bool is_clear = report.why_no_stores.empty() &&
                          (write.source.allocation != 0 ||
                           (!write.stores.empty() && !is_filled(report, watch.place.offset)));
    if (report.next_launch_step == 0 || is_clear) return std::nullopt;
    const auto marker =
        alteration_before(report.next_launch_step, watch.place, nudged(report.value, 1));
    watch.inspected_step = report.next_launch_step;
    for (int round = 0; round < 2; ++round) {
      auto replay = run_({.alterations = {marker}, .watch = watch});
      if (!replay || !replay->watch.is_complete) break;
      const trace::Write& later = replay->watch.last_write;
      if (later.kind != Kind::launch || later.step < marker.step) break;
      if (later.step == std::exchange(watch.inspected_step, later.step))
        return std::move(replay->watch);
    }
    return std::nullopt;
  }

  std::optional<trace::Watch> earlier_stay(const trace::Watch& watch,
                                           const trace::WatchReport& report) {
    const trace::Write& write = report.last_write;
    if (history_.stays.size() >= most_stays) return std::nullopt;
    if (write.source.allocation != 0)
      return trace::Watch{write.source, watch.width, write.source_step};
    if (write.kind != Kind::launch) return std::nullopt;
    const auto source = history_.stays.back().moved_from = confirmed_source(watch, report);
    if (!source) return std::nullopt;
    return trace::Watch{source->place, watch.width, write.step - 1};
  }

  /// Each possible source gets a slightly different value, small enough a change to keep its place
  /// in a sort. The one that arrives is the source.
  std::optional<MoveSource> confirmed_source(trace::Watch watch,
                                             const trace::WatchReport& report) const {
    const auto& stores = report.last_write.stores;
    if (!stores.empty() && stores.back().is_atomic) return std::nullopt;
    const auto sources = possible_sources(report, watch.place.offset, element_);
    if (sources.empty()) return std::nullopt;
    watch.until_step = report.last_write.step;
    protocol::pass::TraceValue experiment{.watch = watch};
    for (const MoveSource& source : sources) {
      const auto steps = static_cast<std::int64_t>(experiment.alterations.size()) + 1;
      experiment.alterations.push_back(
          alteration_before(watch.until_step, source.place, nudged(element_.bytes, steps)));
    }
    const auto replay = run_(experiment);
    for (std::size_t i = 0; replay && replay->watch.is_complete && i < sources.size(); ++i) {
      if (replay->watch.value == experiment.alterations[i].bytes) return sources[i];
    }
    return std::nullopt;
  }

  /// Whether the inspected launch gave the element's value to all around it, and to `neighbour`.
  bool filled_both(trace::Watch watch, const trace::WatchReport& report,
                   std::uint64_t neighbour) const {
    if (!is_filled(report, watch.place.offset) || !is_filled(report, neighbour)) return false;
    watch.place.offset = neighbour;
    watch.until_step = report.last_write.step;
    const auto marker = alteration_before(watch.until_step, watch.place, nudged(report.value, 1));
    const auto replay = run_({.alterations = {marker}, .watch = watch});
    return replay && replay->watch.is_complete && replay->watch.value == report.value;
  }

  void look_around_origin(trace::Watch watch, const trace::WatchReport& report) {
    history_.gap = gap_around(report, watch.place.offset);
    if (!history_.gap || !history_.gap->neighbour) return;
    const std::uint64_t neighbour = *history_.gap->neighbour;
    const bool is_launch = report.last_write.kind == Kind::launch;
    const bool is_fill = is_launch && filled_both(watch, report, neighbour);
    // Of a value that a kernel computed, only a later launch that stops just short of it is of
    // note.
    if (is_launch && !is_fill && neighbour + watch.width != watch.place.offset) return;

    watch.place.offset = neighbour;
    watch.inspected_step = report.next_launch_step;
    watch.has_graphs = report.has_graphs;
    auto beside = watch_stores(run_, watch);
    if (!beside || beside->last_write.kind != Kind::launch ||
        beside->last_write.step < report.next_launch_step) {
      return;
    }
    if (is_launch) {
      // In a pool, the memory next to the element may be another buffer.
      beside = inspected(watch, std::move(*beside));
      const auto& own = report.before.pointers;
      const auto& others = beside->before.pointers;
      if (std::find_first_of(own.begin(), own.end(), others.begin(), others.end()) == own.end())
        return;
    }
    history_.origin_is_fill = is_fill;
    history_.neighbour = stay_in(watch.place, *beside);
  }

  Element element_;
  const RunTrace& run_;
  History& history_;
};

}  // namespace

std::optional<trace::WatchReport> watch_stores(const RunTrace& run, trace::Watch watch) {
  for (const bool sees_stores : {true, false}) {
    watch.sees_stores = sees_stores;
    auto replay = run({.watch = watch});
    if (!replay || !replay->watch.is_complete) continue;
    if (!sees_stores) replay->watch.why_no_stores = "the case does not run under the Sanitizer API";
    return std::move(replay->watch);
  }
  return std::nullopt;
}

History history_of(const Element& element, const RunTrace& run, const Recurs& recurs) {
  History history;
  if (element.place.allocation == 0) {
    history.why_incomplete =
        "it is in memory that was not seen being allocated, such as a graph's own or that of "
        "cuMemMap";
    return history;
  }
  try {
    Tracer(element, run, history).trace(recurs);
  } catch (const OutOfTime& error) {
    history.why_incomplete = error.what();
  }
  return history;
}

}  // namespace gpuharness::replay

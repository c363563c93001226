#include "tool/replay/values/history.hpp"

#include <algorithm>
#include <utility>

namespace gpuharness::replay {
namespace {

using Kind = trace::Write::Kind;

constexpr std::size_t most_stays = 12;

Stay stay_in(trace::Place place, const trace::WatchReport& report) {
  return {place,
          report.allocation_stack,
          report.variable,
          report.last_write,
          report.why_no_stores,
          report.next_launch_step != 0};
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
  Tracer(const Element& element, const RunTrace& run, const Recurs& recurs, History& history)
      : element_(element), run_(run), recurs_(recurs), history_(history) {}

  void trace() {
    std::optional<trace::Watch> watch{{element_.place, element_.bytes.size(), element_.step}};
    auto replay = run_({.watch = *watch});
    if (!replay || !recurs_(*replay)) {
      history_.why_incomplete =
          "a replay that waits after each launch went another way. The data may differ from run "
          "to run, or streams may race, which such waits hide";
      return;
    }
    element_.bytes = replay->watch.value;
    std::vector<std::pair<trace::Watch, trace::WatchReport>> seen;
    // A buffer may have changed unseen, as the host's copy can between a download and an upload.
    while (replay && replay->watch.is_complete && replay->watch.value == element_.bytes) {
      auto& report = seen.emplace_back(*watch, add_stay(*watch, std::move(replay->watch))).second;
      watch = earlier_stay(*watch, report);
      report.inputs.clear();
      replay = watch ? run_({.watch = *watch}) : std::nullopt;
    }
    history_.stays.back().moved_from.reset();
    for (std::size_t i = 0; i < seen.size() && !history_.omission; ++i)
      history_.omission = omission_around(i, seen[i].first, seen[i].second);
  }

 private:
  /// Comparing memory misses a store of the value that was there already, so the launches from the
  /// last change on are watched through the Sanitizer API too.
  trace::WatchReport add_stay(const trace::Watch& watch, trace::WatchReport report) {
    Stay& stay = history_.stays.emplace_back(stay_in(watch.place, report));
    const trace::Write change = report.last_write;
    report = inspected(watch, std::move(report));
    stay = stay_in(watch.place, report);
    if (auto later = with_unseen_write(watch, report)) {
      report = std::move(*later);
      stay.write = report.last_write;
    }
    if (change.kind == Kind::launch && change.step != stay.write.step) stay.last_change = change;
    return report;
  }

  trace::WatchReport inspected(trace::Watch watch, trace::WatchReport report) const {
    for (int round = 0; round < 2; ++round) {
      const std::uint64_t step = step_to_inspect(report);
      if (step == 0 || step == watch.inspected_step) break;
      watch.inspected_step = step;
      watch.has_graphs |= report.has_graphs;
      auto closer = watch_stores(run_, watch);
      const bool is_first_stay =
          history_.stays.size() == 1 && watch.place.offset == element_.place.offset;
      if (closer && (closer->watch.value == report.value || (is_first_stay && recurs_(*closer)))) {
        report = std::move(closer->watch);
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
    if (history_.stays.size() >= most_stays) {
      history_.why_incomplete = "it has been in " + std::to_string(most_stays) + " places";
      return std::nullopt;
    }
    if (write.source.allocation != 0)
      return trace::Watch{write.source, watch.width, write.source_step};
    if (write.kind != Kind::launch) return std::nullopt;
    Stay& stay = history_.stays.back();
    if (stay.last_change && is_passed_through(watch, report, stay.last_change->step)) {
      stay.moved_from = {watch.place, /*has_same_index=*/true};
      return trace::Watch{watch.place, watch.width, stay.last_change->step};
    }
    const auto& stores = write.stores;
    if (!stores.empty() && stores.back().is_atomic) return std::nullopt;
    const auto sources = possible_sources(report, watch.place.offset, element_);
    // A change in the lowest bits keeps a value's place in most sorts. The first pass of a radix
    // sort goes by just those bits.
    for (const std::int64_t step : {std::int64_t{1}, std::int64_t{1} << 4 * watch.width}) {
      if (!sources.empty() && !stay.moved_from)
        stay.moved_from = confirmed_source({watch.place, watch.width, write.step}, sources, step);
    }
    if (!stay.moved_from) return std::nullopt;
    return trace::Watch{stay.moved_from->place, watch.width, write.step - 1};
  }

  /// Whether the launches after `step` only stored back what they found, as a clamp mostly does.
  bool is_passed_through(const trace::Watch& watch, const trace::WatchReport& report,
                         std::uint64_t step) const {
    if (!changed_nothing_around(report, watch.place.offset)) return false;
    const auto marker = alteration_before(step + 1, watch.place, nudged(element_.bytes, 1));
    const auto replay = run_({.alterations = {marker}, .watch = watch});
    return replay && replay->watch.is_complete && replay->watch.value == marker.bytes;
  }

  /// Each possible source is changed by another multiple of `step`. The one that arrives is the
  /// source.
  std::optional<MoveSource> confirmed_source(const trace::Watch& watch,
                                             const std::vector<MoveSource>& sources,
                                             std::int64_t step) const {
    protocol::pass::TraceValue experiment{.watch = watch};
    for (const MoveSource& source : sources) {
      const std::int64_t steps = (std::ssize(experiment.alterations) + 1) * step;
      experiment.alterations.push_back(
          alteration_before(watch.until_step, source.place, nudged(element_.bytes, steps)));
    }
    const auto replay = run_(experiment);
    if (!replay || !replay->watch.is_complete || replay->watch.value == element_.bytes)
      return std::nullopt;
    for (std::size_t i = 0; i < sources.size(); ++i) {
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

  std::optional<Omission> omission_around(std::size_t stay, trace::Watch watch,
                                          const trace::WatchReport& report) const {
    const auto gap = gap_around(report, watch.place.offset);
    if (!gap) return std::nullopt;
    const auto is_launch = [](const Stay& each) { return each.write.kind == Kind::launch; };
    const auto& stays = history_.stays;
    const bool is_computed =
        std::any_of(stays.begin() + static_cast<std::ptrdiff_t>(stay), stays.end(), is_launch);
    // Of a value that a kernel or the host has made, only a later launch that stops right next to
    // it is of note.
    const bool is_adjacent = gap->neighbour + watch.width == watch.place.offset;
    const bool is_made = is_computed || stays[stay].write.kind == Kind::between_steps;
    if (is_made && !is_adjacent) return std::nullopt;
    const bool is_fill = is_launch(stays[stay]) && filled_both(watch, report, gap->neighbour);

    watch.place.offset = gap->neighbour;
    watch.inspected_step = report.next_launch_step;
    watch.has_graphs = report.has_graphs;
    auto replay = watch_stores(run_, watch);
    if (!replay || replay->watch.last_write.kind != Kind::launch ||
        replay->watch.last_write.step < report.next_launch_step) {
      return std::nullopt;
    }
    if (is_launch(stays[stay])) {
      // In a pool, the memory next to the element may be another buffer.
      replay->watch = inspected(watch, std::move(replay->watch));
      const auto& own = report.before.pointers;
      const auto& others = replay->watch.before.pointers;
      if (std::find_first_of(own.begin(), own.end(), others.begin(), others.end()) == own.end())
        return std::nullopt;
    }
    return Omission{stay, *gap, std::move(replay->watch.last_write), is_fill || !is_computed};
  }

  Element element_;
  const RunTrace& run_;
  const Recurs& recurs_;
  History& history_;
};

}  // namespace

std::optional<trace::Report> watch_stores(const RunTrace& run, trace::Watch watch) {
  for (const bool sees_stores : {true, false}) {
    watch.sees_stores = sees_stores;
    auto replay = run({.watch = watch});
    if (!replay || !replay->watch.is_complete) continue;
    if (!sees_stores) replay->watch.why_no_stores = "the case does not run under the Sanitizer API";
    return replay;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> wrong_byte_left_by(const trace::Write& write, const Element& element) {
  const auto expected = element.expected && !values::is_floating(element.format)
                            ? BitPattern::of(*element.expected, element.format)
                            : std::nullopt;
  if (!expected || write.stores.empty() || write.stores.size() < write.store_count)
    return std::nullopt;
  std::uint64_t stored = 0;
  for (const trace::Store& store : write.stores)
    stored |= store.is_atomic ? ~std::uint64_t{0} : store.mask;
  const std::string wanted = expected->example();
  std::optional<std::uint64_t> first;
  for (std::uint64_t i = wanted.size(); i-- > 0;) {
    if (wanted[i] == element.bytes[i]) continue;
    if ((stored >> 8 * i & 0xff) != 0) return std::nullopt;
    first = i;
  }
  return first;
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
    Tracer(element, run, recurs, history).trace();
    const auto byte = history.stays.empty()
                          ? std::nullopt
                          : wrong_byte_left_by(history.stays.back().write, element);
    if (!byte) return history;
    const Element part{.place = {element.place.allocation, element.place.offset + *byte},
                       .step = element.step,
                       .format = values::Format::uint8,
                       .bytes = element.bytes.substr(*byte, 1)};
    const Recurs holds_part = [&](const trace::Report& replay) {
      return replay.watch.is_complete && replay.watch.value == part.bytes;
    };
    history = {.byte = byte};
    Tracer(part, run, holds_part, history).trace();
  } catch (const OutOfTime& error) {
    history.why_incomplete = error.what();
  }
  return history;
}

}  // namespace gpuharness::replay

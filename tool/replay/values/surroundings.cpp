#include "tool/replay/values/surroundings.hpp"

#include <algorithm>
#include <set>

namespace gpuharness::replay {
namespace {

constexpr std::uint64_t neighbours_compared = 32;
constexpr std::size_t most_sources = 16;

std::uint64_t distance_between(std::uint64_t a, std::uint64_t b) { return a > b ? a - b : b - a; }

/// The positions in the report's windows of the elements around the one at `offset`.
std::vector<std::uint64_t> positions_around(const trace::WatchReport& report,
                                            std::uint64_t offset) {
  const std::uint64_t width = report.value.size();
  const std::uint64_t own = offset - report.before.start.offset;
  const std::uint64_t end = std::min(
      {report.after.size(), report.before.content.size(), own + neighbours_compared * width});
  std::vector<std::uint64_t> positions;
  for (auto at = own - std::min(own / width, neighbours_compared) * width; at + width <= end;
       at += width)
    positions.push_back(at);
  return positions;
}

/// How far `offset` is from the nearest of the launch's pointers before it.
std::uint64_t distance_from_argument(const trace::Window& window, std::uint64_t offset) {
  std::uint64_t distance = offset;
  for (const std::uint64_t pointer : window.pointers) {
    if (pointer <= offset) distance = std::min(distance, offset - pointer);
  }
  return distance;
}

std::vector<MoveSource> sources_in(const trace::Window& input, const trace::WatchReport& report,
                                   std::uint64_t offset, const Element& element) {
  const std::uint64_t width = element.bytes.size();
  std::set<std::string_view> written;
  for (const std::uint64_t at : positions_around(report, offset)) {
    const auto value = std::string_view(report.after).substr(at, width);
    if (report.before.content.compare(at, width, value) != 0) written.insert(value);
  }
  const std::uint64_t index = distance_from_argument(report.before, offset);
  const auto distance = [&](std::uint64_t at) {
    return distance_between(distance_from_argument(input, at), index);
  };
  const bool is_own_buffer = input.start.allocation == report.before.start.allocation;
  const auto expected =
      element.expected ? BitPattern::of(*element.expected, element.format) : std::nullopt;

  std::set<std::pair<std::uint64_t, std::uint64_t>> nearest;
  std::optional<std::uint64_t> expected_at;
  for (std::uint64_t at = 0; at + width <= input.content.size(); at += width) {
    const auto value = std::string_view(input.content).substr(at, width);
    if (!written.empty()) written.erase(value);
    if (value == element.bytes && !(is_own_buffer && at == offset))
      nearest.emplace(distance(at), at);
    if (nearest.size() > most_sources) nearest.erase(std::prev(nearest.end()));
    const bool is_expected = expected && value != element.bytes && expected->matches(value.data());
    if (is_expected && (!expected_at || distance(at) < distance(*expected_at))) expected_at = at;
  }
  const auto is_block_copy = [&](std::uint64_t from) {
    const auto positions = positions_around(report, offset);
    return std::all_of(positions.begin(), positions.end(), [&](std::uint64_t at) {
      const std::uint64_t source = from + (report.before.start.offset + at) - offset;
      const auto value = std::string_view(report.after).substr(at, width);
      return report.before.content.compare(at, width, value) == 0 ||
             (source < input.content.size() && input.content.compare(source, width, value) == 0);
    });
  };
  std::vector<MoveSource> sources;
  if (!written.empty()) return sources;
  for (const auto& [away, at] : nearest)
    sources.push_back({{input.start.allocation, at}, away == 0 && is_block_copy(at), expected_at});
  return sources;
}

}  // namespace

std::vector<MoveSource> possible_sources(const trace::WatchReport& report, std::uint64_t offset,
                                         const Element& element) {
  std::vector<MoveSource> sources;
  for (const trace::Window& input : report.inputs) {
    for (const MoveSource& source : sources_in(input, report, offset, element))
      sources.push_back(source);
  }
  // A launch that writes one buffer more likely reads another.
  std::stable_partition(sources.begin(), sources.end(), [&](const MoveSource& source) {
    return source.place.allocation != report.before.start.allocation;
  });
  sources.resize(std::min(sources.size(), most_sources));
  return sources;
}

bool changed_nothing_around(const trace::WatchReport& report, std::uint64_t offset) {
  const auto positions = positions_around(report, offset);
  const std::size_t width = report.value.size();
  return std::all_of(positions.begin(), positions.end(), [&](auto at) {
    return report.after.compare(at, width, report.before.content, at, width) == 0;
  });
}

bool is_filled(const trace::WatchReport& report, std::uint64_t offset) {
  const auto positions = positions_around(report, offset);
  return positions.size() > 1 && std::all_of(positions.begin(), positions.end(), [&](auto at) {
           return report.after.compare(at, report.value.size(), report.value) == 0;
         });
}

std::optional<Gap> gap_around(const trace::WatchReport& report, std::uint64_t offset) {
  const bool launch_wrote = report.last_write.kind == trace::Write::Kind::launch;
  const std::string& first = launch_wrote ? report.after : report.before.content;
  if (report.next_launch_step == 0 || first.empty() || first.size() != report.last.size())
    return std::nullopt;
  const std::uint64_t width = report.value.size();
  const std::uint64_t start = report.before.start.offset;
  const std::uint64_t limit = start + first.size();
  const bool saw_stores = report.untouched_end != 0;
  const auto is_unwritten = [&](std::uint64_t at) {
    if (saw_stores && (at < report.untouched_begin || at + width > report.untouched_end))
      return false;
    return first.compare(at - start, width, report.last, at - start, width) == 0;
  };

  Gap gap{offset, offset + width};
  while (gap.begin >= start + width && is_unwritten(gap.begin - width)) gap.begin -= width;
  while (gap.end + width <= limit && is_unwritten(gap.end)) gap.end += width;
  const bool has_lower = gap.begin >= start + width;
  const bool has_upper = gap.end + width <= limit;
  if (!has_lower && !has_upper) return std::nullopt;
  gap.neighbour = gap.end;
  if (has_lower && (!has_upper || offset - gap.begin < gap.end - offset))
    gap.neighbour = gap.begin - width;
  gap.may_be_wider = (!has_lower && start > 0) || (!has_upper && limit < report.allocation_bytes);
  return gap;
}

}  // namespace gpuharness::replay

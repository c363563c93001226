// The rules about slow ways to copy: `pageable-async-copy` and `tiny-copies`.

#include <unordered_set>

#include "common/os/text.hpp"
#include "tool/analysis/advice.hpp"

namespace gpuharness::analysis {
namespace {

/// The finding points to the longest of the copies.
Findings find_pageable_async_copies(const journal::Scope& scope, const journal::Names& names) {
  if (scope.tally.copies == 0) return {};
  std::unordered_set<std::uint32_t> asynchronous_calls;
  for (const auto& call : scope.calls) {
    if (names.text(call.name).find("Async") != std::string::npos) {
      asynchronous_calls.insert(call.correlation);
    }
  }
  // Pinning would not speed up a small copy, whose time is all latency.
  constexpr std::uint64_t smallest_bytes = 64 << 10;
  const journal::DeviceWork* longest = nullptr;
  std::uint64_t count = 0;
  std::uint64_t cost_ns = 0;
  for (const auto& work : scope.work) {
    if (work.bytes < smallest_bytes || !names.text(work.name).ends_with("(pageable)")) continue;
    if (!asynchronous_calls.contains(work.correlation)) continue;
    ++count;
    cost_ns += duration_of(work);
    if (longest == nullptr || duration_of(work) > duration_of(*longest)) longest = &work;
  }
  const GpuTime gpu_time(scope);
  if (longest == nullptr || !gpu_time.is_worth_advice(cost_ns)) return {};

  Finding finding =
      finding_at(*longest, scope, names, "pageable-async-copy",
                 os::counted(count, "asynchronous copy uses", "asynchronous copies use") +
                     " pageable host memory, and may block the host" +
                     gpu_time.comparison(cost_ns) + "; allocate it with cudaMallocHost");
  finding.bytes = longest->bytes;
  return {finding};
}

/// Only copies that follow one another in one direction, with no other work between them, could be
/// gathered. Reading a counter after each kernel is something else.
Findings find_tiny_copies(const journal::Scope& scope, const journal::Names& names) {
  constexpr std::uint64_t tiny_bytes = 1024;
  constexpr std::size_t shortest_series = 64;
  if (scope.tally.copies < shortest_series) return {};
  const auto work = timed_work_by_start(scope);
  const journal::DeviceWork* first_reported = nullptr;
  std::uint64_t count = 0;
  std::uint64_t cost_ns = 0;
  for (std::size_t first = 0, end = 0; first < work.size(); first = std::max(end, first + 1)) {
    const auto continues_series = [&](const journal::DeviceWork& next) {
      return next.kind == journal::WorkKind::copy && next.bytes <= tiny_bytes &&
             next.name == work[first]->name;
    };
    for (end = first; end < work.size() && continues_series(*work[end]);) ++end;
    // The copies of one call, which is a batch or a graph, have been gathered already.
    if (end - first < shortest_series || work[first]->correlation == work[end - 1]->correlation)
      continue;
    if (first_reported == nullptr) first_reported = work[first];
    count += end - first;
    for (std::size_t i = first; i < end; ++i) cost_ns += duration_of(*work[i]);
  }
  const GpuTime gpu_time(scope);
  if (first_reported == nullptr || !gpu_time.is_worth_advice(cost_ns)) return {};
  return {finding_at(*first_reported, scope, names, "tiny-copies",
                     std::to_string(count) + " copies of 1 KiB or less follow one another" +
                         gpu_time.comparison(cost_ns) + "; gather them into one")};
}

const RegisterCheck pageable_async_copy_check({.order = 50,
                                               .rules = {"pageable-async-copy"},
                                               .find = find_pageable_async_copies});
const RegisterCheck tiny_copies_check({.order = 60,
                                       .rules = {"tiny-copies"},
                                       .find = find_tiny_copies});

}  // namespace
}  // namespace gpuharness::analysis

// The rules about slow ways to copy: `pageable-async-copy` and `tiny-copies`.

#include <unordered_set>

#include "common/os/text.hpp"
#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

template <class Predicate>
std::vector<const journal::DeviceWork*> copies_where(const journal::Scope& scope,
                                                     Predicate matches) {
  std::vector<const journal::DeviceWork*> copies;
  for (const auto& work : scope.work) {
    if (work.kind == journal::WorkKind::copy && matches(work)) copies.push_back(&work);
  }
  return copies;
}

Findings find_pageable_async_copies(const journal::Scope& scope, const journal::Names& names) {
  if (scope.tally.copies == 0) return {};
  std::unordered_set<std::uint32_t> asynchronous_calls;
  for (const auto& call : scope.calls) {
    if (names.text(call.name).find("Async") != std::string::npos) {
      asynchronous_calls.insert(call.correlation);
    }
  }
  const auto copies = copies_where(scope, [&](const journal::DeviceWork& copy) {
    return names.text(copy.name).ends_with("(pageable)") &&
           asynchronous_calls.contains(copy.correlation);
  });
  if (copies.empty()) return {};

  Finding finding = finding_at(
      *copies[0], scope, names, "pageable-async-copy",
      os::counted(copies.size(), "asynchronous copy uses", "asynchronous copies use") +
          " pageable host memory, and may block the host; allocate it with cudaMallocHost");
  finding.bytes = copies[0]->bytes;
  return {finding};
}

Findings find_tiny_copies(const journal::Scope& scope, const journal::Names& names) {
  constexpr std::uint64_t tiny_bytes = 1024;
  constexpr std::size_t fewest_reported = 64;
  const auto copies =
      copies_where(scope, [](const journal::DeviceWork& copy) { return copy.bytes <= tiny_bytes; });
  if (copies.size() < fewest_reported) return {};
  return {finding_at(
      *copies[0], scope, names, "tiny-copies",
      std::to_string(copies.size()) + " copies are of 1 KiB or less; gather them into one")};
}

const RegisterCheck pageable_async_copy_check({.order = 50,
                                               .rules = {"pageable-async-copy"},
                                               .find = find_pageable_async_copies});
const RegisterCheck tiny_copies_check({.order = 60,
                                       .rules = {"tiny-copies"},
                                       .find = find_tiny_copies});

}  // namespace
}  // namespace gpuharness::analysis

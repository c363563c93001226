#include "debughooks/access_locator.hpp"

#include <unistd.h>

#include "common/debuginfo/device_lines.hpp"
#include "common/protocol/packing.hpp"

namespace gpuharness::debughooks {
namespace {

std::uint64_t distance_from_allocation(const journal::BadAccess& access) {
  if (access.offset < 0) return -access.offset;
  return access.is_freed != 0 ? access.offset : access.offset - access.allocation_bytes;
}

}  // namespace

AccessLocator::AccessLocator(intercept::ProcessState& process, os::Seconds wait_limit,
                             std::vector<shake::CheckedMemory*> memory,
                             protocol::pass::LocateAccess request)
    : Interceptor(intercept::launch_calls),
      process_(process),
      wait_(process, wait_limit),
      memory_(std::move(memory)),
      request_(std::move(request)) {
  try {
    watch_ = &instrument::AccessWatch::start();
  } catch (const std::runtime_error& error) {
    write({.problem = error.what()});
  }
}

void AccessLocator::write(const protocol::AccessReport& report) const {
  os::write_file(request_.report_file, protocol::pack(report));
}

std::optional<journal::BadAccess> AccessLocator::judge(const instrument::LoggedAccess& access) {
  const auto seen =
      access.is_write != 0 ? journal::AccessSeen::kernel_writes : journal::AccessSeen::kernel_reads;
  for (shake::CheckedMemory* memory : memory_) {
    if (const auto missed = memory->missed_at(access.address))
      return missed->judge({access.address, access.address + access.bytes}, seen, process_.journal);
  }
  return std::nullopt;
}

/// Of many threads that run past an end, the nearest is the same in every replay, and shows best by
/// how much an index is off.
void AccessLocator::report_and_exit(const intercept::LaunchCall& call,
                                    const instrument::AccessWatch::Seen& seen) {
  std::optional<journal::BadAccess> nearest;
  const instrument::LoggedAccess* logged = nullptr;
  for (const auto& access : seen.first) {
    const auto bad = judge(access);
    if (!bad || (nearest && distance_from_allocation(*nearest) <= distance_from_allocation(*bad)))
      continue;
    nearest = bad;
    logged = &access;
  }
  if (nearest) {
    process_.journal.append(*nearest);
    using Kind = protocol::DeviceAccess::Kind;
    protocol::AccessReport report{.launch = call.number, .count = seen.count};
    report.access = {logged->is_write != 0 ? Kind::write : Kind::read,
                     {},
                     os::coordinates_text(logged->block),
                     os::coordinates_text(logged->thread)};
    if (const auto place = watch_->locate(logged->pc)) {
      report.kernel = place->kernel;
      report.access.frames = debuginfo::device_frames(place->cubin, place->function, place->offset);
    }
    write(report);
  }
  _exit(1);  // Warps have been ended halfway, so nothing that follows would mean anything.
}

CUresult AccessLocator::launch(const intercept::LaunchCall& call, intercept::Next next) {
  const bool is_checked = request_.launch == 0 || request_.launch == call.number;
  if (!in_target_ || watch_ == nullptr || !is_checked) return next();
  const std::lock_guard lock(one_launch_at_a_time_);
  wait_.until_idle(call);
  std::vector<instrument::AddressRange> forbidden;
  for (shake::CheckedMemory* memory : memory_) memory->add_forbidden_ranges(forbidden);
  watch_->watch(call, std::move(forbidden), request_.only_writes);
  const CUresult result = next();
  wait_.until_idle(call);
  if (const auto seen = watch_->take(); seen.count > 0) report_and_exit(call, seen);
  if (const std::string problem = watch_->problem(); !problem.empty()) write({.problem = problem});
  return result;
}

}  // namespace gpuharness::debughooks

#include "common/journal/scope.hpp"

#include <algorithm>

#include "common/os/text.hpp"

namespace gpuharness::journal {
namespace {

constexpr std::size_t most_failures = 100;
constexpr std::size_t most_notices = 100;
constexpr std::size_t most_unfinished = 10'000;
constexpr std::size_t most_last_launches = 4096;  // More than the driver queues behind a hang.
constexpr std::size_t most_launches_before_failure = 8;
constexpr std::size_t most_failed_or_open_calls = 1000;

/// Adds one record to the lists and sums of a scope, within the limits.
struct RecordAdder {
  Scope& scope;
  const Limits& limits;
  std::uint64_t limit = limits.events;

  template <class Record>
  void keep(std::vector<Record>& list, const Record& record, std::uint64_t time) const {
    scope.last_time = std::max(scope.last_time, time);
    if (list.size() < limit) {
      list.push_back(record);
    } else {
      ++scope.left_out;
    }
  }

  void begin_overflow() const {
    scope.overflow = limits.open_overflow(scope);
    scope.streamed = {scope.calls.size(), scope.launches.size(), scope.work.size()};
    for (const auto& call : scope.calls) scope.overflow->add(call);
    for (const auto& launch : scope.launches) {
      scope.overflow->add(launch);
      if (scope.refused.contains(launch.number)) scope.overflow->add(RefusedLaunch{launch.number});
    }
    for (const auto& work : scope.work) scope.overflow->add(work);
  }

  template <class Record>
  void keep_or_overflow(std::vector<Record>& list, std::size_t kind, const Record& record,
                        std::uint64_t time) const {
    if (!scope.overflow && limits.open_overflow && list.size() == limits.in_memory &&
        list.size() < limit)
      begin_overflow();
    if (!scope.overflow) return keep(list, record, time);
    scope.last_time = std::max(scope.last_time, time);
    if (list.size() < limits.in_memory) list.push_back(record);
    if (++scope.streamed[kind] <= limit) return scope.overflow->add(record);
    ++scope.left_out;
  }

  void add(const OnThread<Call>& call) const {
    scope.tally.calls[call.name].add(call.end > call.start ? call.end - call.start : 0);
    scope.tally.threads.insert(call.thread);
    keep_or_overflow(scope.calls, 0, call, std::max(call.start, call.end));
    constexpr int not_ready = 600;  // cudaErrorNotReady answers a query and is no error.
    if (call.end != 0 && (call.result == 0 || call.result == not_ready)) return;
    scope.failed_or_open_calls.push_back(call);
    if (scope.failed_or_open_calls.size() > most_failed_or_open_calls)
      scope.failed_or_open_calls.pop_front();
  }

  void add(const OnThread<Launch>& launch) const {
    ++scope.tally.launches;
    if (launch.is_graph != 0) {
      ++scope.tally.graph_launches;
    } else {
      ++scope.tally.kernels[launch.name].launched;
    }
    keep_or_overflow(scope.launches, 1, launch, launch.time);
    scope.last_launches.push_back(launch);
    if (scope.last_launches.size() > most_last_launches) scope.last_launches.pop_front();
    keep_if_just_before_failure(launch);
  }

  /// The records of another thread may be read before or after the failure, whatever their times.
  void keep_if_just_before_failure(const Launch& launch) const {
    if (!scope.first_failure_after || launch.number > *scope.first_failure_after) return;
    auto& kept = scope.launches_before_failure;
    const auto place = std::find_if(kept.begin(), kept.end(), [&](const Launch& other) {
      return other.number >= launch.number;
    });
    if (place == kept.end() || place->number != launch.number) kept.insert(place, launch);
    if (kept.size() > most_launches_before_failure) kept.erase(kept.begin());
  }

  void note_first_failure(std::uint64_t launches_before) const {
    scope.first_failure_after = launches_before;
    std::erase_if(scope.launches_before_failure,
                  [&](const Launch& launch) { return launch.number > launches_before; });
    for (const Launch& launch : scope.launches) keep_if_just_before_failure(launch);
    for (const Launch& launch : scope.last_launches) keep_if_just_before_failure(launch);
  }

  void add(const RefusedLaunch& refusal) const {
    if (refusal.is_graph == 0) --scope.tally.kernels[refusal.name].launched;
    if (scope.refused.size() < limit) scope.refused.insert(refusal.number);
    if (scope.first_refusals.size() < most_failures) scope.first_refusals.push_back(refusal);
    if (scope.overflow) scope.overflow->add(refusal);
  }

  void add(const BadAccess& access) const {
    if (scope.bad_accesses.size() < most_failures) scope.bad_accesses.push_back(access);
  }

  void add(const DeviceWork& work) const {
    Tally& tally = scope.tally;
    if (work.kind == WorkKind::kernel) {
      KernelTally& kernel = tally.kernels[work.name];
      if (work.graph != 0) {
        ++kernel.replayed;
      } else {
        ++kernel.delivered;
      }
      kernel.sample = work;
      const auto& last = scope.last_kernel;
      if (!last || (last->timed() && (!work.timed() || work.end > last->end)))
        scope.last_kernel = work;
      if (work.timed()) kernel.timing.add(work.end - work.start);
    } else if (work.kind == WorkKind::copy) {
      tally.copies += 1 + work.further_copies;
      tally.copied_bytes += work.bytes;
    } else {
      ++tally.memsets;
    }
    if (work.timed()) {
      tally.busy.add(work.start, work.end);
    } else if (++tally.untimed <= most_unfinished) {
      scope.unfinished.push_back(work);
    }
    keep_or_overflow(scope.work, 2, work, work.end);
  }

  void add(const OnThread<Range>& range) const { keep(scope.ranges, range, range.time); }

  void add(const OnThread<Failure>& failure) const {
    scope.last_time = std::max(scope.last_time, failure.time);
    if (scope.failures.size() < most_failures) scope.failures.push_back(failure);
    const bool is_first =
        !scope.first_failure_after || failure.launches_before < *scope.first_failure_after;
    if (is_first && failure.is_break_request == 0) note_first_failure(failure.launches_before);
  }

  void add(const CallNote& note) const {
    auto& notes = note.what == CallDetail::stack ? scope.stacks : scope.arguments;
    if (notes.size() < limit) notes[note.correlation] = note.text;
  }

  void add(const Notice& notice) const {
    for (auto& known : scope.notices) {
      if (known.text != notice.text) continue;
      known.dropped += notice.dropped;
      return;
    }
    if (scope.notices.size() < most_notices) scope.notices.push_back(notice);
  }
};

}  // namespace

bool Names::add(const RawRecord& record) {
  if (record.tag == Tag::text) {
    if (record.bytes.size() > sizeof(TextId)) {
      texts.try_emplace(record.as<TextId>(), record.bytes.substr(sizeof(TextId)));
    }
  } else if (record.tag == Tag::label) {
    const auto label = record.as<Label>();
    labels[{label.what, label.id}] = label.name;
  } else if (record.tag == Tag::device) {
    const auto device = record.as<Device>();
    devices[device.ordinal] = device;
  } else if (record.tag == Tag::kernel_facts) {
    const auto facts = record.as<KernelFacts>();
    local_bytes[facts.name] = facts.local_bytes;
    if (facts.code_hash != 0) code_hashes[facts.name] = facts.code_hash;
  } else if (record.tag == Tag::library) {
    libraries.insert(record.as<Library>().path);
  } else if (record.tag == Tag::parent_kernel) {
    parent_kernels.insert(record.as<ParentKernel>().name);
  } else {
    return false;
  }
  return true;
}

const std::string& Names::text(TextId id) const {
  static const std::string none;
  const auto found = texts.find(id);
  return found == texts.end() ? none : found->second;
}

const std::string& Names::label(Labelled what, std::uint32_t id) const {
  const auto found = labels.find({what, id});
  return text(found == labels.end() ? 0 : found->second);
}

std::string Names::kernel(TextId id) const {
  return text(id).empty() ? "(unnamed kernel)" : os::demangle(text(id));
}

std::string Names::kernel(const Launch& launch) const {
  return launch.is_graph != 0 ? "(graph launch)" : kernel(launch.name);
}

void Timing::add(std::uint64_t ns) {
  min_ns = count++ == 0 ? ns : std::min(min_ns, ns);
  max_ns = std::max(max_ns, ns);
  total_ns += ns;
}

void Scope::add(const RawRecord& record, const Limits& limits) {
  const RecordAdder adder{*this, limits};
  // clang-format off
  switch (record.tag) {
    case Tag::scope_begin: begin = record.as<ScopeBegin>(); break;
    case Tag::scope_end: end = record.as<ScopeEnd>(); break;
    case Tag::fault: fault = record.as<Fault>(); break;
    case Tag::work_left_running: left_work_running = true; break;
    case Tag::call_note: adder.add(record.as<CallNote>()); break;
    case Tag::memory_snapshot: adder.keep(snapshots, record.as<MemorySnapshot>(), 0); break;
    case Tag::bad_access: adder.add(record.as<BadAccess>()); break;
    case Tag::disturbance: adder.keep(disturbances, record.as<Disturbance>(), 0); break;
    case Tag::counted_function: counted_functions.push_back(record.as<CountedFunction>()); break;
    case Tag::line_counts: line_counts.push_back(record.as<LineCounts>()); break;
    case Tag::counter: counters.push_back(record.as<Counter>()); break;
    case Tag::failure: adder.add(record.on_thread<Failure>()); break;
    case Tag::call: adder.add(record.on_thread<Call>()); break;
    case Tag::launch: adder.add(record.on_thread<Launch>()); break;
    case Tag::refusal: adder.add(record.as<RefusedLaunch>()); break;
    case Tag::work: adder.add(record.as<DeviceWork>()); break;
    case Tag::range: adder.add(record.on_thread<Range>()); break;
    case Tag::notice: adder.add(record.as<Notice>()); break;
    case Tag::memory: memory.add(record.as<Memory>(), limits.events); break;
    default: break;  // A newer writer may have kinds of record that this reader lacks.
  }
  // clang-format on
}

std::uint64_t Scope::launch_number(std::uint32_t correlation) const {
  const auto is_it = [&](const Launch& launch) { return launch.correlation == correlation; };
  const auto early = std::find_if(launches.begin(), launches.end(), is_it);
  if (early != launches.end()) return early->number;
  const auto late = std::find_if(last_launches.begin(), last_launches.end(), is_it);
  return late != last_launches.end() ? late->number : 0;
}

bool Scope::used_gpu() const {
  return !launches.empty() || !work.empty() || !memory.curve().empty() || !line_counts.empty() ||
         std::ranges::any_of(children, [](const auto& child) { return child.records.used_gpu(); });
}

}  // namespace gpuharness::journal

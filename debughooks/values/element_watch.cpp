#include "debughooks/values/element_watch.hpp"

#include <algorithm>
#include <cstring>

#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::debughooks {
namespace {

using WriteKind = trace::Write::Kind;

/// The allocations that a launch's arguments point into, by address, with the offsets pointed to.
std::map<std::uint64_t, trace::Window> windows_of_arguments(const intercept::LaunchCall& call,
                                                            const ProgramMemory& memory) {
  std::map<std::uint64_t, trace::Window> windows;
  for (std::string_view bytes : intercept::kernel_arguments(call.function, call.arguments)) {
    for (std::uint64_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
      std::memcpy(&word, bytes.data(), sizeof word);
      const trace::Place place = memory.place_of(word);
      if (place.allocation == 0) continue;
      trace::Window& window = windows[word - place.offset];
      window.start.allocation = place.allocation;
      window.pointers.push_back(place.offset);
    }
  }
  return windows;
}

}  // namespace

ElementWatch::ElementWatch(const ProgramMemory& memory, const DeviceVariables& variables,
                           const trace::Watch& request, std::uint64_t byte_limit)
    : memory_(memory), variables_(variables), request_(request), window_bytes_(byte_limit / 8) {
  if (!request.sees_stores) return;
  try {
    stores_ = &instrument::StoreWatch::start(request.has_graphs);
  } catch (const std::exception& error) {
    report_.why_no_stores = error.what();
  }
}

bool ElementWatch::sees_stores_in(const Step& step) const {
  return stores_ != nullptr && request_.inspected_step != 0 &&
         step.number >= request_.inspected_step;
}

bool ElementWatch::has_changed() {
  std::string value = ProgramMemory::read(address(), request_.width);
  return std::exchange(report_.value, value) != value;
}

trace::Write& ElementWatch::begin_write(WriteKind kind, std::uint64_t step) {
  report_.next_launch_step = 0;
  report_.has_graphs = false;
  return report_.last_write = {.kind = kind, .step = step, .stack = stacks_.take()};
}

std::string ElementWatch::read_surroundings() const {
  const std::uint64_t start = report_.before.start.offset;
  return ProgramMemory::read(base_ + start,
                             std::min(report_.allocation_bytes - start, window_bytes_));
}

void ElementWatch::before(const Step& step) {
  if (step.launch != nullptr && step.is_in_case && step.launch->number == request_.launch)
    request_.inspected_step = request_.until_step = step.number;
  if (const auto* variable = variables_.find(request_.place.allocation)) {
    report_.variable = variable->symbol;
    if (base_ != variable->address) begin_if_watched(base_ = variable->address, step.number - 1);
  }
  if (!is_watching() || step.allocation != nullptr || !memory_.wait()) return;
  if (has_changed()) begin_write(WriteKind::between_steps, step.number - 1);
  if (step.launch != nullptr && step.number == request_.inspected_step)
    begin_inspection(*step.launch);
  if (step.launch != nullptr && sees_stores_in(step)) stores_->prepare(*step.launch);
}

void ElementWatch::begin_inspection(const intercept::LaunchCall& call) {
  const std::uint64_t offset = request_.place.offset;
  report_.before.start = {request_.place.allocation, offset - std::min(offset, window_bytes_ / 2)};
  report_.before.content = read_surroundings();
  auto windows = windows_of_arguments(call, memory_);
  for (auto& [start, window] : windows) {
    if (start == base_) report_.before.pointers = window.pointers;
    const std::uint64_t share = 4 * window_bytes_ / windows.size();
    const std::uint64_t bytes = memory_.allocations().holding(start)->second.bytes;
    window.content = ProgramMemory::read(start, std::min(bytes, share));
    report_.inputs.push_back(std::move(window));
  }
  // The order of addresses differs from run to run.
  std::sort(report_.inputs.begin(), report_.inputs.end(),
            [](const auto& a, const auto& b) { return a.start.allocation < b.start.allocation; });
  if (stores_ != nullptr) stores_->watch(address(), request_.width);
}

void ElementWatch::after(const Step& step) {
  if (report_.is_complete) return;
  if (step.allocation != nullptr) begin_if_watched(*step.allocation->address, step.number);
  if (step.copy != nullptr && memory_.is_download(*step.copy)) {
    const trace::Place source = memory_.place_of(step.copy->from.start);
    downloads_.push_back({step.number, source.allocation, step.copy->from, step.copy->to});
    downloads_.back().from.start = source.offset;
  }
  if (!is_watching() || !memory_.wait()) return;
  if (step.copy != nullptr) after_copy(step);
  if (step.launch != nullptr) after_launch(step);
  if (step.number == request_.until_step) complete();
}

void ElementWatch::begin_if_watched(std::uint64_t address, std::uint64_t step) {
  const auto block = memory_.allocations().holding(address);
  if (!block || block->second.ordinal != request_.place.allocation ||
      block->second.bytes < request_.place.offset + request_.width) {
    return;
  }
  base_ = block->first;
  report_.allocation_bytes = block->second.bytes;
  report_.allocation_stack = begin_write(WriteKind::allocation, step).stack;
  if (memory_.wait()) has_changed();
}

void ElementWatch::after_copy(const Step& step) {
  const auto position = step.copy->to.position_of(address());
  const bool changed = has_changed();
  if (!position) {
    if (changed) begin_write(WriteKind::between_steps, step.number);
  } else if (step.copy->from.bytes() == 0) {
    begin_write(WriteKind::memset, step.number);
  } else {
    find_source(begin_write(WriteKind::copy, step.number), step.copy->from.address_at(*position));
  }
}

void ElementWatch::find_source(trace::Write& write, std::uint64_t address) const {
  write.source = memory_.place_of(address);
  write.source_step = write.step;
  if (write.source.allocation != 0) return;
  const auto download = std::find_if(downloads_.rbegin(), downloads_.rend(), [&](const auto& each) {
    return each.to.position_of(address).has_value();
  });
  if (download == downloads_.rend()) return;
  write.source = {download->allocation,
                  download->from.address_at(*download->to.position_of(address))};
  write.source_step = download->step;
}

void ElementWatch::after_launch(const Step& step) {
  const intercept::LaunchCall& call = *step.launch;
  const auto seen = sees_stores_in(step) ? stores_->take() : instrument::SeenStores{};
  if (sees_stores_in(step) && !seen.saw_kernel && !call.is_graph)
    report_.why_no_stores = "the Sanitizer API did not report every launch";
  const bool changed = has_changed();
  const auto copied_from = memory_.copied_by_graph(call.graph, address(), report_.value);
  if (changed || seen.count > 0 || copied_from) {
    trace::Write& write = begin_write(WriteKind::launch, step.number);
    const char* symbol = intercept::kernel_symbol(call);
    write.kernel = symbol != nullptr ? symbol : "";
    write.launch = call.number;
    write.is_in_case = step.is_in_case;
    write.is_graph = call.is_graph;
    if (seen.count > 0) {
      sites_.add_to(write, seen, report_.value, *stores_);
    } else if (copied_from) {
      find_source(write, *copied_from);
      // What the graph uploads from pageable memory stays its own write.
      if (write.source.allocation != 0) write.kind = WriteKind::copy;
    }
    if (sees_stores_in(step)) stores_->watch(address(), request_.width);
  } else {
    if (report_.next_launch_step == 0) report_.next_launch_step = step.number;
    report_.untouched_begin = std::max(seen.untouched_begin, base_) - base_;
    report_.untouched_end = sees_stores_in(step) ? seen.untouched_end - base_ : 0;
  }
  report_.has_graphs |= call.is_graph;
  if (step.number == request_.inspected_step) report_.after = read_surroundings();
}

void ElementWatch::complete() {
  report_.is_complete = true;
  if (request_.inspected_step != 0) report_.last = read_surroundings();
  if (stores_ == nullptr) return;
  stores_->stop();
  if (const std::string problem = stores_->problem(); !problem.empty())
    report_.why_no_stores = problem;
}

void ElementWatch::before_release(std::uint64_t address) {
  if (address == base_) base_ = 0;
}

void ElementWatch::finish(trace::Report& report) { report.watch = std::move(report_); }

}  // namespace gpuharness::debughooks

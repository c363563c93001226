#include "harness/meters/counter_reader.hpp"

#include <bit>

#include "common/journal/counter_names.hpp"
#include "common/protocol/passes.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::meters {
namespace {

/// How long another thread's launch, or the work before a launch, may keep it from being measured.
constexpr os::Seconds patience_to_measure(2);

/// Adds what decides how many of the launch's blocks a multiprocessor can hold.
void add_occupancy_facts(const intercept::LaunchCall& call, CounterValues& values) {
  namespace counter = journal::counter;
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  CUfunction function = call.function;
  if (call.known.is_kernel) driver.call("cuKernelGetFunction", &function, call.function);
  int blocks = 0;
  if (driver.call("cuOccupancyMaxActiveBlocksPerMultiprocessor", &blocks, function,
                  static_cast<int>(intercept::volume(call.block)),
                  std::size_t{call.shared_bytes}) == CUDA_SUCCESS)
    values[counter::resident_blocks] = blocks;
  values[counter::registers] = intercept::kernel_attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS);
  values[counter::shared_bytes] =
      call.shared_bytes +
      intercept::kernel_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  for (const auto& [name, attribute] :
       {std::pair(counter::multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        std::pair(counter::sm_threads, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        std::pair(counter::sm_blocks, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
        std::pair(counter::sm_registers, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)}) {
    int value = 0;
    if (driver.device_attribute(&value, attribute, driver.current_device().value_or(0)) ==
        CUDA_SUCCESS)
      values[name] = value;
  }
}

}  // namespace

bool CounterReader::is_due(const intercept::LaunchCall& call) {
  if (!in_case_) return false;
  if (call.is_graph) {
    ++graph_launches_;
    return false;
  }
  const std::lock_guard lock(mutex_);
  if (!wanted_.empty()) {
    const char* symbol = intercept::kernel_symbol(call);
    return symbol != nullptr &&
           wanted_.contains(protocol::pass::ReadCounters::launch_key(symbol, ++launches_[symbol]));
  }
  auto& shapes = shapes_[call.function];
  if (!shapes.emplace(call.grid, call.block, call.shared_bytes).second) return false;
  if (shapes.size() > shapes_of_kernel) ++unmeasured_;
  return shapes.size() <= shapes_of_kernel;
}

void CounterReader::give_up(const std::string& why) {
  has_given_up_ = true;
  close_profiler();
  process_.report_unavailable("hardware counters are not read: " + why);
}

void CounterReader::close_profiler() {
  const intercept::InternalCalls internal;
  profiler_.reset();
  profiled_context_ = nullptr;
}

bool CounterReader::start_measuring() {
  if (has_given_up_ || capture_.cupti() == nullptr) return false;
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  CUcontext context = nullptr;
  driver.current_context(&context);
  // CUPTI would wait without a limit, and earlier work may be waiting for this very launch.
  if (context == nullptr || process_.stream_captures.maybe_active() ||
      process_.wait_for_context(context, patience_to_measure) != CUDA_SUCCESS) {
    ++unmeasured_;
    return false;
  }
  try {
    if (context != profiled_context_) {
      close_profiler();
      profiler_ =
          RangeProfiler::open(*capture_.cupti(), context, driver.current_device().value_or(0));
      profiled_context_ = context;
    }
    profiler_->start();
    return true;
  } catch (const std::runtime_error& error) {
    give_up(error.what());
    return false;
  }
}

CounterValues CounterReader::stop_measuring() {
  const intercept::InternalCalls internal;
  try {
    return profiler_->stop();
  } catch (const std::runtime_error& error) {
    give_up(error.what());
    return {};
  }
}

CUresult CounterReader::launch(const intercept::LaunchCall& call, intercept::Next next) {
  std::unique_lock alone(launching_, std::defer_lock);
  if (is_due(call) && !alone.try_lock_for(patience_to_measure)) ++unmeasured_;
  if (!alone) {
    const std::shared_lock unmeasured(launching_);
    return next();
  }
  const bool is_measured = start_measuring();
  const CUresult result = next();
  CounterValues values = is_measured ? stop_measuring() : CounterValues();
  if (result != CUDA_SUCCESS) return result;
  add_occupancy_facts(call, values);
  journal::Writer& journal = process_.journal;
  const journal::TextId kernel = journal.intern(intercept::kernel_symbol(call));
  for (const auto& [name, value] : values) {
    journal.append(journal::Counter{call.number, kernel, call.grid, call.block,
                                    journal.intern(name), std::bit_cast<std::uint64_t>(value)});
  }
  return result;
}

CUresult CounterReader::destroy_context(const intercept::DestroyContextCall& call,
                                        intercept::Next next) {
  std::unique_lock alone(launching_);
  if (call.context == profiled_context_) close_profiler();
  alone.unlock();
  return next();
}

void CounterReader::begin_case(const std::string& /*name*/, bool /*is_replay_target*/) {
  const std::lock_guard lock(mutex_);
  shapes_.clear();
  launches_.clear();
  in_case_ = true;
}

void CounterReader::end_case() {
  in_case_ = false;
  const auto note = [&](std::uint64_t count, const char* one, const char* many, const char* why) {
    if (count > 0)
      process_.journal.notice(journal::NoticeKind::remark, os::counted(count, one, many) + why);
  };
  note(unmeasured_.exchange(0), "shape", "shapes",
       " of launches got no counters, because the device was busy or a kernel had too many shapes");
  note(graph_launches_.exchange(0), "graph launch", "graph launches", " got no counters");
}

}  // namespace gpuharness::meters

#include "harness/meters/line_counter.hpp"

#include <unistd.h>

#include "common/debuginfo/machine_code.hpp"
#include "harness/intercept/in_context.hpp"
#include "harness/intercept/kernel_info.hpp"
#include "harness/meters/line_sums.hpp"

namespace gpuharness::meters {

LineCounter::LineCounter(intercept::ProcessState& process, capture::Capture& capture)
    : Interceptor(intercept::launch_calls | intercept::context_calls),
      process_(process),
      capture_(capture) {
  capture.on_cubin([this](std::string_view image) { keep_cubin(image); });
}

void LineCounter::keep_cubin(std::string_view image) {
  const capture::Cupti* cupti = capture_.cupti();
  if (cupti == nullptr) return;
  const std::uint32_t id = SassMetrics::cubin_id(*cupti, image);
  const std::lock_guard lock(modules_mutex_);
  if (const auto [module, is_new] = modules_.try_emplace(id); is_new) module->second.image = image;
}

void LineCounter::give_up(const std::string& why) {
  has_given_up_ = true;
  const std::string text = "lines are not counted: " + why;
  process_.journal.notice(journal::NoticeKind::unavailable, text);
  os::say(STDERR_FILENO, text);
}

void LineCounter::note_launch() {
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  const std::uint64_t id = driver.current_context_id();
  CUcontext handle = nullptr;
  driver.current_context(&handle);
  const std::lock_guard lock(mutex_);
  if (handle == nullptr || has_given_up_ || capture_.cupti() == nullptr) return;
  Context& context = contexts_[id];
  context.has_launched = true;
  if (context.handle != nullptr) return;
  context.handle = handle;
  driver.context_device(&context.device);
  int major = 0;
  int minor = 0;
  driver.device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, context.device);
  driver.device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, context.device);
  context.architecture = static_cast<std::uint16_t>(10 * major + minor);
  try {
    if (!metrics_) metrics_.emplace(*capture_.cupti());
    metrics_->enable(context.handle, context.device);
  } catch (const std::runtime_error& error) {
    give_up(error.what());
  }
}

CUresult LineCounter::launch(const intercept::LaunchCall& /*call*/, intercept::Next next) {
  note_launch();
  return next();
}

void LineCounter::record_function(InstructionCounts& function, const Context& context) {
  const std::lock_guard lock(modules_mutex_);
  Module& module = modules_[function.cubin];
  if (!module.cubin) module.cubin.emplace(module.image);
  const debuginfo::Cubin::Function* code = module.cubin->find(function.symbol);
  auto known = module.maps.find(function.symbol);
  if (known == module.maps.end()) {
    const auto lines = code != nullptr ? module.cubin->lines_of(*code) : debuginfo::LineSequence();
    known = module.maps.try_emplace(function.symbol, lines).first;
  }
  const debuginfo::LineMap& map = known->second;
  std::string_view rest = code != nullptr ? code->code : "";
  for (journal::Counts& counts : function.instructions) {
    if (debuginfo::may_spin(rest, context.architecture / 10) && counts.hits > 0)
      counts.waits = counts.instructions;
    rest.remove_prefix(std::min(rest.size(), debuginfo::instruction_bytes));
  }

  journal::Writer& journal = process_.journal;
  const journal::TextId name = journal.intern(function.symbol);
  std::vector<journal::TextId> files;
  for (const std::string& file : map.files()) files.push_back(journal.intern(file));
  const auto& lines = map.lines();
  const auto& first = lines[map.first_line()];
  journal.append(journal::CountedFunction{
      name, code != nullptr ? debuginfo::code_hash(code->code) : 0, files[first.file], first.number,
      context.architecture, static_cast<std::uint16_t>(code == nullptr || code->is_kernel)});
  const std::vector<LineSum> sums = sum_by_line(map, function.instructions);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (i == 0 && sums[i].counts.instructions == 0) continue;
    const auto& caller = lines[sums[i].caller != i ? sums[i].caller : 0];
    journal.append(journal::LineCounts{name, files[lines[i].file], files[caller.file],
                                       lines[i].number, caller.number, sums[i].counts});
  }
}

/// The caller holds `mutex_`, and the context is idle.
void LineCounter::record_context(Context& context) {
  if (!std::exchange(context.has_launched, false) || has_given_up_ || !metrics_ ||
      capture_.cupti() == nullptr)
    return;
  const intercept::InternalCalls internal;
  const intercept::InContext in_context(intercept::Driver::installed(), context.handle);
  try {
    for (InstructionCounts& function : metrics_->take(context.handle, context.device)) {
      if (!function.symbol.starts_with(intercept::own_kernel_prefix))
        record_function(function, context);
    }
  } catch (const std::runtime_error& error) {
    give_up(error.what());
  }
}

void LineCounter::record_all() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, context] : contexts_) record_context(context);
}

CUresult LineCounter::destroy_context(const intercept::DestroyContextCall& call,
                                      intercept::Next next) {
  constexpr os::Seconds limit(5);
  std::unique_lock lock(mutex_);
  for (auto entry = contexts_.begin(); entry != contexts_.end(); ++entry) {
    if (entry->second.handle != call.context) continue;
    if (!process_.stream_captures.maybe_active() &&
        process_.wait_for_context(call.context, limit) == CUDA_SUCCESS)
      record_context(entry->second);
    contexts_.erase(entry);
    break;
  }
  lock.unlock();
  return next();
}

}  // namespace gpuharness::meters

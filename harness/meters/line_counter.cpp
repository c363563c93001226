#include "harness/meters/line_counter.hpp"

#include <algorithm>

#include "common/debuginfo/machine_code.hpp"
#include "harness/intercept/graph_nodes.hpp"
#include "harness/intercept/in_context.hpp"
#include "harness/intercept/kernel_info.hpp"
#include "harness/intercept/kernel_module.hpp"
#include "harness/meters/line_sums.hpp"

namespace gpuharness::meters {

namespace {

void load_kernels_of(CUmodule module) {
  const intercept::Driver& driver = intercept::Driver::installed();
  unsigned count = 0;
  driver.call("cuModuleGetFunctionCount", &count, module);
  std::vector<CUfunction> kernels(count);
  if (driver.call("cuModuleEnumerateFunctions", kernels.data(), count, module) != CUDA_SUCCESS)
    return;
  for (CUfunction kernel : kernels) driver.call("cuFuncLoad", kernel);
}

/// Gives nothing if the handle is not that of a graph.
std::optional<bool> is_for_device_launch(CUgraphExec graph) {
  const intercept::InternalCalls internal;
  cuuint64_t flags = 0;
  if (intercept::Driver::installed().call("cuGraphExecGetFlags", graph, &flags) != CUDA_SUCCESS)
    return std::nullopt;
  return (flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0;
}

}  // namespace

LineCounter::LineCounter(intercept::ProcessState& process, capture::Capture& capture)
    : Interceptor(intercept::launch_calls | intercept::context_calls | intercept::code_calls),
      process_(process),
      capture_(capture) {
  capture.on_cubin([this](std::string_view image) {
    if (const capture::Cupti* cupti = capture_.cupti())
      cubins_.add(SassMetrics::cubin_id(*cupti, image), image);
  });
}

void LineCounter::give_up(const std::string& why) {
  has_given_up_ = true;
  process_.report_unavailable("lines are not counted: " + why);
}

void LineCounter::note_gap(const std::string& text) {
  if (!has_noted_gap_.exchange(true)) process_.journal.notice(journal::NoticeKind::gap, text);
}

/// The caller holds `mutex_`. It gives null if the thread has no context.
LineCounter::Context* LineCounter::current_context() {
  const intercept::Driver& driver = intercept::Driver::installed();
  CUcontext handle = nullptr;
  driver.current_context(&handle);
  if (handle == nullptr) return nullptr;
  Context& context = contexts_[driver.current_context_id()];
  if (std::exchange(context.handle, handle) != nullptr) return &context;
  driver.context_device(&context.device);
  context.architecture = static_cast<std::uint16_t>(driver.capability_of(context.device));
  return &context;
}

/// Waiting would invalidate a graph that is being captured.
bool LineCounter::wait_until_idle(const Context& context) {
  constexpr os::Seconds patience(5);
  return !process_.stream_captures.maybe_active() &&
         process_.wait_for_context(context.handle, patience) == CUDA_SUCCESS;
}

/// Records the counts so far and turns CUPTI off, unless the device stays busy.
bool LineCounter::stop_counting(Context& context) {
  if (!context.patching) return true;
  if (!wait_until_idle(context)) return false;
  record_context(context);
  metrics_->disable(context.handle);
  context.patching.reset();
  return true;
}

/// Patching each kernel at its first launch is the cheaper way, so a context keeps to that until a
/// kernel comes for which it is not safe. From then on CUPTI is restarted for each new kernel, and
/// loading all of such a kernel's module saves a restart for each of the others.
void LineCounter::patch(Context& context, std::span<const intercept::LaunchCall> launches,
                        bool is_for_graph) {
  std::set<std::pair<CUmodule, CUfunction>> new_kernels;
  std::set<CUmodule> modules_with_calls;
  for (const intercept::LaunchCall& call : launches) {
    const std::pair kernel(intercept::module_of(call), call.function);
    if (call.is_graph || context.whole_modules.contains(kernel.first) ||
        context.kernels.contains(kernel))
      continue;
    new_kernels.insert(kernel);
    const char* symbol = intercept::kernel_symbol(call);
    if (symbol != nullptr && cubins_.may_call_functions(symbol))
      modules_with_calls.insert(kernel.first);
  }
  const bool patches_all =
      !modules_with_calls.empty() || context.patching == Patching::all_loaded_now;
  if (context.patching && (new_kernels.empty() || !patches_all)) {
    context.kernels.merge(new_kernels);
    return;
  }

  const std::lock_guard alone(launching_);
  const bool is_capturing = process_.stream_captures.maybe_active();
  if (is_capturing || !stop_counting(context)) {
    const std::string why = is_capturing ? "a stream was being captured" : "the device was busy";
    if (is_for_graph && !modules_with_calls.empty())
      throw std::runtime_error("a graph of -G or -rdc kernels was instantiated while " + why);
    note_gap("kernels may have gone uncounted while " + why);
    // Another try would wait as long again.
    if (!is_capturing) context.kernels.merge(new_kernels);
    return;
  }
  std::for_each(modules_with_calls.begin(), modules_with_calls.end(), load_kernels_of);
  context.whole_modules.merge(modules_with_calls);
  context.kernels.merge(new_kernels);
  const Patching patching = patches_all ? Patching::all_loaded_now : Patching::at_first_launch;
  metrics_->enable(context.handle, context.device, patching);
  context.patching = patching;
}

void LineCounter::prepare_to_count(std::span<const intercept::LaunchCall> launches,
                                   bool is_for_graph) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  if (has_given_up_ || capture_.cupti() == nullptr) return;
  Context* context = current_context();
  if (context == nullptr) return;
  try {
    if (!metrics_) metrics_.emplace(*capture_.cupti());
    patch(*context, launches, is_for_graph);
    if (context->patching) context->has_launched = true;
  } catch (const std::runtime_error& error) {
    give_up(error.what());
  }
}

CUresult LineCounter::launch(const intercept::LaunchCall& call, intercept::Next next) {
  prepare_to_count({&call, 1}, /*is_for_graph=*/false);
  if (!call.is_graph) {
    is_after_upload_ = false;
  } else if (is_after_upload_ || is_for_device_launch(call.graph) == true) {
    note_gap("a graph went uncounted, as it or an earlier one is made for device launch");
  }
  const std::shared_lock beside_others(launching_);
  return next();
}

/// After an upload, CUPTI counts no graph until a kernel is launched directly. A launch from the
/// host uploads its graph anyway, so the call is made only where the program depends on it.
CUresult LineCounter::upload_graph(const intercept::UploadGraphCall& call, intercept::Next next) {
  if (is_for_device_launch(call.graph) == false) return CUDA_SUCCESS;
  const CUresult result = next();
  if (result == CUDA_SUCCESS) is_after_upload_ = true;
  return result;
}

/// A -G kernel that is patched after its graph was instantiated computes wrong results.
void LineCounter::prepare_graph(CUgraph graph) {
  prepare_to_count(intercept::launches_in(graph), /*is_for_graph=*/true);
}

/// A first launch on another stream would have CUPTI wait for the device, which ends the capture.
void LineCounter::prepare_capture() {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  Context* context = current_context();
  if (context == nullptr || context->patching != Patching::at_first_launch ||
      capture_.cupti() == nullptr)
    return;
  const std::lock_guard alone(launching_);
  try {
    stop_counting(*context);
  } catch (const std::runtime_error& error) {
    give_up(error.what());
  }
}

void LineCounter::record_function(const InstructionCounts& function, const Context& context) {
  const auto& [code, is_kernel, map] = cubins_.function(function.cubin, function.symbol);
  journal::Writer& journal = process_.journal;
  const journal::TextId name = journal.intern(function.symbol);
  std::vector<journal::TextId> files;
  for (const std::string& file : map.files()) files.push_back(journal.intern(file));
  const auto& lines = map.lines();
  const auto& first = lines[map.first_line()];
  journal.append(journal::CountedFunction{name, code.empty() ? 0 : debuginfo::code_hash(code),
                                          files[first.file], first.number, context.architecture,
                                          static_cast<std::uint16_t>(is_kernel)});
  const std::vector<LineSum> sums =
      sum_by_line(map, function.instructions, code, context.architecture / 10);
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
    for (const InstructionCounts& function : metrics_->take(context.handle, context.device)) {
      // CUPTI also lists the functions that a kernel could have called.
      const bool has_run = std::any_of(function.instructions.begin(), function.instructions.end(),
                                       [](const auto& each) { return each.instructions > 0; });
      if (has_run && !function.symbol.starts_with(intercept::own_kernel_prefix))
        record_function(function, context);
    }
  } catch (const std::runtime_error& error) {
    give_up(error.what());
  }
}

void LineCounter::record_all() {
  const std::lock_guard lock(mutex_);
  for (auto& [id, context] : contexts_) record_context(context);
  has_noted_gap_ = false;
}

/// CUPTI drops the counts of the code that is unloaded, and the driver may reuse its handles.
void LineCounter::note_unloading() {
  capture_.record_libraries();
  const std::lock_guard lock(mutex_);
  for (auto& [id, context] : contexts_) {
    if (context.has_launched && wait_until_idle(context)) record_context(context);
    context.kernels.clear();
    context.whole_modules.clear();
  }
}

CUresult LineCounter::destroy_context(const intercept::DestroyContextCall& call,
                                      intercept::Next next) {
  std::unique_lock lock(mutex_);
  for (auto entry = contexts_.begin(); entry != contexts_.end(); ++entry) {
    if (entry->second.handle != call.context) continue;
    if (wait_until_idle(entry->second)) record_context(entry->second);
    contexts_.erase(entry);
    break;
  }
  lock.unlock();
  return next();
}

}  // namespace gpuharness::meters

#include "harness/meters/line_counter.hpp"

#include "common/debuginfo/machine_code.hpp"
#include "harness/intercept/graph_nodes.hpp"
#include "harness/intercept/in_context.hpp"
#include "harness/intercept/kernel_info.hpp"
#include "harness/intercept/kernel_module.hpp"
#include "harness/meters/line_sums.hpp"
#include "harness/meters/meters.hpp"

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

std::vector<intercept::LaunchCall> launches_in(CUgraph graph) {
  const intercept::Driver& driver = intercept::Driver::installed();
  const intercept::InternalCalls internal;
  std::vector<intercept::LaunchCall> launches;
  for (const auto& [node, type] : intercept::all_nodes_of(graph, driver)) {
    CUDA_KERNEL_NODE_PARAMS parameters{};
    if (type != CU_GRAPH_NODE_TYPE_KERNEL ||
        driver.call("cuGraphKernelNodeGetParams_v2", node, &parameters) != CUDA_SUCCESS)
      continue;
    if (parameters.func == nullptr)
      driver.call("cuKernelGetFunction", &parameters.func, parameters.kern);
    launches.push_back({.function = parameters.func});
  }
  return launches;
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
  report_unavailable(process_, "lines are not counted: " + why);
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
  int major = 0;
  int minor = 0;
  driver.device_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, context.device);
  driver.device_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, context.device);
  context.architecture = static_cast<std::uint16_t>(10 * major + minor);
  return &context;
}

/// Waiting would invalidate a graph that is being captured.
bool LineCounter::wait_until_idle(const Context& context) {
  constexpr os::Seconds patience(5);
  return !process_.stream_captures.maybe_active() &&
         process_.wait_for_context(context.handle, patience) == CUDA_SUCCESS;
}

/// Restarts CUPTI, so that it patches what the driver has loaded since, and all of `modules`. The
/// caller holds `mutex_`.
void LineCounter::patch_all_loaded(Context& context, const std::set<CUmodule>& modules) {
  const std::lock_guard alone(launching_);
  if (context.patching) {
    if (!wait_until_idle(context)) {
      process_.journal.notice(journal::NoticeKind::gap,
                              "the device was busy, so a kernel could not be patched to count");
      return;
    }
    record_context(context);
    metrics_->disable(context.handle);
  }
  std::for_each(modules.begin(), modules.end(), load_kernels_of);
  context.whole_modules.insert(modules.begin(), modules.end());
  metrics_->enable(context.handle, context.device, Patching::all_loaded_now);
  context.patching = Patching::all_loaded_now;
}

/// Patching each kernel at its first launch is the cheaper way, so a context keeps to that until a
/// kernel comes for which it is not safe. Loading all of that kernel's module then saves a restart
/// for each of the others.
void LineCounter::patch(Context& context, std::span<const intercept::LaunchCall> launches) {
  bool has_new_kernel = false;
  std::set<CUmodule> modules_with_calls;
  for (const intercept::LaunchCall& call : launches) {
    CUmodule module = intercept::module_of(call);
    if (call.is_graph || context.whole_modules.contains(module) ||
        !context.kernels.emplace(module, call.function).second)
      continue;
    has_new_kernel = true;
    const char* symbol = intercept::kernel_symbol(call);
    if (symbol != nullptr && cubins_.may_call_functions(symbol)) modules_with_calls.insert(module);
  }
  if (!modules_with_calls.empty() ||
      (has_new_kernel && context.patching == Patching::all_loaded_now)) {
    patch_all_loaded(context, modules_with_calls);
  } else if (!context.patching) {
    metrics_->enable(context.handle, context.device, Patching::at_first_launch);
    context.patching = Patching::at_first_launch;
  }
}

void LineCounter::prepare_to_count(std::span<const intercept::LaunchCall> launches) {
  const intercept::InternalCalls internal;
  const std::lock_guard lock(mutex_);
  if (has_given_up_ || capture_.cupti() == nullptr) return;
  Context* context = current_context();
  if (context == nullptr) return;
  try {
    if (!metrics_) metrics_.emplace(*capture_.cupti());
    patch(*context, launches);
    context->has_launched = true;
  } catch (const std::runtime_error& error) {
    give_up(error.what());
  }
}

CUresult LineCounter::launch(const intercept::LaunchCall& call, intercept::Next next) {
  prepare_to_count({&call, 1});
  const std::shared_lock beside_others(launching_);
  return next();
}

/// A -G kernel that is patched after its graph was instantiated computes wrong results.
void LineCounter::prepare_graph(CUgraph graph) { prepare_to_count(launches_in(graph)); }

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

/// CUPTI drops the counts of the code that is unloaded, and the driver may reuse its handles.
void LineCounter::note_unloading() {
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

#include "harness/capture/api_callbacks.hpp"

#include <unistd.h>

#include "common/os/signature.hpp"
#include "harness/capture/callback_parameters.hpp"
#include "harness/capture/device_launches.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::capture {

using intercept::Role;

/// This has no destructor, so that it stays usable while the thread's other objects are destroyed.
struct ApiCallbacks::ThreadState {
  /// How many calls the thread is inside. A driver call that a runtime call makes shares that
  /// call's correlation id, and is not shown by itself.
  int depth;
  bool paused;             ///< Whether recording was paused when the outermost call began.
  std::uint64_t began;     ///< When the outermost call began. Its launch is given the same time.
  journal::Launch launch;  ///< The launch in progress, if its number is not 0.
  std::uint32_t internal_call;  ///< The correlation id of the harness's latest own call.

  // The remaining members are caches, which keep a run of similar launches cheap.
  std::uint32_t generation;
  CUcontext context;
  CUstream stream;
  std::uint32_t stream_id;
  std::array<CUfunction, 61> described_kernels;
  const char* call_name;  ///< CUPTI's names of calls are constants, so addresses can be compared.
  journal::TextId call_name_id;
};

ApiCallbacks::ThreadState& ApiCallbacks::this_thread() {
  thread_local ThreadState state;
  return state;
}

void ApiCallbacks::add_context(CUcontext context) {
  process_.contexts.add(context);
  if (!seen_context_.exchange(true)) on_first_context_();
}

std::uint32_t ApiCallbacks::stream_id(ThreadState& thread, CUcontext context, CUstream stream) {
  const auto generation = process_.contexts.generation();
  const bool same_context = thread.generation == generation && thread.context == context;
  if (same_context && thread.stream == stream) return thread.stream_id;
  // A context that is older than the subscription becomes known only here.
  if (!same_context && context != nullptr) add_context(context);
  thread.generation = generation;
  thread.context = context;
  thread.stream = stream;
  thread.stream_id = cupti_.id_of_stream(context, stream).value_or(0);
  if (stream == CU_STREAM_LEGACY)
    sink_.append(journal::Label{0, journal::Labelled::legacy_stream, thread.stream_id});
  return thread.stream_id;
}

journal::TextId ApiCallbacks::intern_call_name(ThreadState& thread, const char* name) {
  // Each region keeps its own table of texts, so nothing may be skipped while one is open.
  const bool may_cache = !sink_.has_regions();
  if (!may_cache || thread.call_name != name) thread.call_name_id = sink_.intern(name);
  thread.call_name = may_cache ? name : nullptr;
  return thread.call_name_id;
}

void ApiCallbacks::record_stack(std::uint32_t correlation) {
  // A region has its own table of texts, and so needs the text itself each time.
  journal::TextId stack =
      sink_.delivers_to_journal() && !sink_.has_regions() ? call_stacks_.of({}) : 0;
  if (stack == 0) stack = sink_.intern(stacks_.take());
  sink_.append(journal::CallNote{stack, correlation, journal::CallDetail::stack});
}

void ApiCallbacks::record_arguments(std::uint32_t correlation,
                                    const intercept::LaunchCall& launch) {
  constexpr std::size_t longest_argument = 64;
  os::Strings texts;
  for (const auto bytes : intercept::kernel_arguments(launch.function, launch.arguments))
    texts.push_back(os::to_hex(bytes.substr(0, longest_argument)));
  if (texts.empty()) return;
  sink_.append(journal::CallNote{sink_.intern(os::join(texts, " ")), correlation,
                                 journal::CallDetail::arguments});
}

void ApiCallbacks::begin_launch(ThreadState& thread, EntryPoint entry,
                                const CUpti_CallbackData& data) {
  const intercept::LaunchCall call = launch_in(data, entry.role, entry.per_thread);
  if (process_.stream_captures.includes(call.stream)) return;
  // A launch that is left out still takes a number, because a replay will count it.
  const std::uint64_t number = process_.launches.claim();
  if (thread.paused) return;

  thread.launch = {.time = thread.began,
                   .number = number,
                   .name = call.is_graph ? 0 : sink_.intern(data.symbolName),
                   .grid = call.grid,
                   .block = call.block,
                   .shared_bytes = call.shared_bytes,
                   .correlation = data.correlationId,
                   .stream = stream_id(thread, data.context, call.stream),
                   .is_graph = call.is_graph ? 1U : 0U,
                   .cluster = cluster_size_in(data, entry.role)};
  if (sink_.delivers_to_journal()) thread.launch.stack = launch_stacks_.of(thread.launch);
  sink_.append(thread.launch);
  if (number <= detailed_launches_ && !call.is_graph) record_arguments(data.correlationId, call);
}

void ApiCallbacks::end_launch(ThreadState& thread, Role role, int result,
                              const CUpti_CallbackData& data) {
  const journal::Launch& launch = thread.launch;
  const std::uint64_t number = std::exchange(thread.launch.number, 0);
  if (result != CUDA_SUCCESS) {
    if (number == 0) return;
    sink_.append(journal::RefusedLaunch{number, launch.name, static_cast<std::uint32_t>(result),
                                        launch.is_graph});
    return;
  }
  if (role == Role::launch_graph) return;
  // The driver is asked about a kernel after its launch, when lazy loading has surely loaded it.
  CUfunction function = launch_in(data, role, false).function;
  auto& known = thread.described_kernels;
  auto& slot = known[reinterpret_cast<std::uintptr_t>(function) % known.size()];
  if (std::exchange(slot, function) == function) return;
  const int bytes = intercept::kernel_attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  const std::uint64_t hash = data.symbolName != nullptr ? code_hashes_.of(data.symbolName) : 0;
  if (bytes > 0 || hash != 0) {
    sink_.append(journal::KernelFacts{sink_.intern(data.symbolName),
                                      static_cast<std::uint64_t>(bytes), hash});
  }
}

void ApiCallbacks::enter_call(ThreadState& thread, EntryPoint entry, bool is_driver,
                              const CUpti_CallbackData& data) {
  attribution_.saw_call(data.correlationId);
  const bool is_outermost = thread.depth++ == 0;
  if (is_outermost) thread.paused = attribution_.is_paused();
  if (thread.paused) {
    attribution_.hide(data.correlationId, Attribution::all_work);
  } else if (is_outermost) {
    thread.began = os::now_ns();
    sink_.enter_call({.start = thread.began,
                      .name = intern_call_name(thread, data.functionName),
                      .correlation = data.correlationId,
                      .is_driver = static_cast<std::uint16_t>(is_driver)});
  }
  const bool wants_all_stacks = detailed_launches_ > 0 || sink_.has_regions();
  if (wants_all_stacks ? is_outermost : is_allocation(entry.role)) record_stack(data.correlationId);
  if (entry.role != Role::other && entry.role != Role::launch_kernel)
    before_driver_call(entry.role, is_outermost, data);
  if (is_launch(entry.role)) begin_launch(thread, entry, data);
}

void ApiCallbacks::before_driver_call(Role role, bool is_outermost,
                                      const CUpti_CallbackData& data) {
  indirect_memory_.before_call(role, data);
  // CUPTI reports the memory of all contexts once more when one begins, and as freed when it ends.
  // Inside a runtime call, hiding a beginning would hide that call's own allocation too.
  const bool ends_context = role == Role::destroy_context || role == Role::reset_device;
  if (ends_context || (role == Role::reserve && is_outermost))
    attribution_.hide(data.correlationId, Attribution::memory);
  if (role == Role::allocate_managed) attribution_.note_managed_allocation(data.correlationId);
  if (role == Role::destroy_context) {
    process_.check_before_end_of(parameters_in<cuCtxDestroy_v2_params>(data).ctx);
  } else if (role == Role::reset_device) {
    const CUdevice device = parameters_in<cuDevicePrimaryCtxReset_v2_params>(data).dev;
    process_.check_before_end_of(intercept::Driver::installed().active_primary_context(device));
  } else if (role == Role::instantiate_graph &&
             parents_.has_parent(parameters_in<cuGraphInstantiateWithFlags_params>(data).hGraph)) {
    on_untraceable_graph_();
  } else if (role == Role::copy_3d_batch) {
    on_3d_batch_();
  }
}

void ApiCallbacks::after_success(EntryPoint entry, const CUpti_CallbackData& data) {
  if (indirect_memory_.after_call(entry.role, data)) record_stack(data.correlationId);
  if (entry.role == Role::begin_capture) {
    process_.stream_captures.began(capture_stream_in(data, entry.per_thread));
  } else if (entry.role == Role::create_conditional_node) {
    seen_conditional_graph_ = true;
  } else if (entry.role == Role::allocate_managed) {
    seen_managed_memory_ = true;
  } else if (entry.role == Role::decompress) {
    process_.journal.notice(journal::NoticeKind::gap,
                            "the work of the decompression engine is not traced");
  }
}

void ApiCallbacks::leave_call(ThreadState& thread, EntryPoint entry, bool is_driver,
                              const CUpti_CallbackData& data) {
  const int result = result_in(data, is_driver);
  if (is_launch(entry.role)) end_launch(thread, entry.role, result, data);
  if (entry.role == Role::end_capture)
    process_.stream_captures.may_have_ended(capture_stream_in(data, entry.per_thread));
  if (result == CUDA_SUCCESS) {
    if (entry.role != Role::other && entry.role != Role::launch_kernel) after_success(entry, data);
  } else {
    // A fault is recorded at once, because the case may go on to erase it with cudaDeviceReset.
    process_.faults.check(result);
  }
  if (--thread.depth > 0 || thread.paused) return;
  sink_.leave_call(os::now_ns(), static_cast<std::uint16_t>(result));
  const bool is_runtime_error = !is_driver && result != 0 && result != CUDA_ERROR_NOT_READY;
  if (is_runtime_error) record_stack(data.correlationId);
}

/// An internal call may be inside one of the program's and share its correlation id. So only the
/// kind of record that the internal call causes is hidden.
void ApiCallbacks::on_internal_call(Role role, const CUpti_CallbackData& data) {
  seen_internal_call_.store(true, std::memory_order_relaxed);
  if (role == Role::memset) attribution_.hide(data.correlationId, Attribution::memsets);
  if (role == Role::copy) attribution_.hide(data.correlationId, Attribution::copies);
  if (is_allocation(role) || role == Role::release || takes_memory_handle(role))
    attribution_.hide(data.correlationId, Attribution::memory);
  this_thread().internal_call = data.correlationId;
}

void ApiCallbacks::record_memory(journal::Memory change, CUcontext context) {
  // This makes a driver call, which has the correlation id of any runtime call around it.
  const intercept::InternalCalls internal;
  change.correlation = this_thread().internal_call;
  if (context != nullptr) cupti_.context_id(context, &change.context);
  if (change.change == journal::MemoryChange::allocate) record_stack(change.correlation);
  sink_.append(change);
}

void ApiCallbacks::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    add_context(data.context);
  } else if (id == CUPTI_CBID_RESOURCE_STREAM_CREATED) {
    process_.contexts.add_stream(data.context, data.resourceHandle.stream);
  } else if (id == CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING) {
    process_.contexts.remove_stream(data.resourceHandle.stream);
  } else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    const std::string_view cubin(module.pCubin, module.cubinSize);
    code_hashes_.add_cubin(cubin);
    if (on_cubin_) on_cubin_(cubin);
    for (const auto kernel : kernels_that_launch(cubin)) {
      sink_.append(journal::ParentKernel{sink_.intern(kernel)});
      parents_.add_parent(kernel);
    }
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    process_.contexts.remove(data.context);
    // CUPTI reports no release for the memory that is freed together with a context.
    journal::Memory end{.time = os::now_ns(), .change = journal::MemoryChange::context_end};
    cupti_.context_id(data.context, &end.context);
    sink_.append(end);
  }
}

void ApiCallbacks::on_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    // Contexts and streams are followed even while nothing is recorded, or dead handles would stay.
    if (getpid() == subscribed_in_) on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    return;
  }
  ThreadState& thread = this_thread();

  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  const bool is_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  const EntryPoint entry =
      is_driver && id < entry_points_.size() ? entry_points_[id] : EntryPoint{};
  if (thread.depth == 0 && !sink_.has_receiver()) {
    const bool used_gpu = entry.role != Role::other && call.callbackSite == CUPTI_API_EXIT &&
                          result_in(call, is_driver) == CUDA_SUCCESS;
    if (used_gpu && sink_.is_in_forked_child()) children_.note_use_of_gpu_in_child();
  } else if (intercept::InternalCalls::active()) {
    on_internal_call(entry.role, call);
  } else if (call.callbackSite == CUPTI_API_ENTER) {
    enter_call(thread, entry, is_driver, call);
  } else if (thread.depth > 0) {
    leave_call(thread, entry, is_driver, call);
  }
}

void ApiCallbacks::record_unreported_work() {
  children_.record(process_.journal);
  if (process_.launches.count() == 0) return;
  if (seen_conditional_graph_) {
    process_.journal.notice(
        journal::NoticeKind::remark,
        "this process builds graphs with conditional nodes: CUPTI does not link the kernels inside "
        "those to their launch, and older versions leave them out");
  }
  if (seen_managed_memory_) {
    process_.journal.notice(
        journal::NoticeKind::remark,
        "this process uses managed memory: its migrations and prefetches are not in the trace, and "
        "do not count as copies");
  }
}

void ApiCallbacks::subscribe() {
  subscribed_in_ = getpid();
  const auto forward = [](void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
    static_cast<ApiCallbacks*>(self)->on_callback(domain, id, data);
  };
  cupti_.check(cupti_.subscribe(&subscriber_, forward, this), "cuptiSubscribe");

  // Entry points are known by name and not by callback id, so that one build also serves versions
  // of CUPTI that are newer than its headers.
  for (CUpti_CallbackId id = 1; id < entry_points_.size(); ++id) {
    const char* name = nullptr;
    if (cupti_.callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS) continue;
    if (name == nullptr) continue;
    entry_points_[id] = {intercept::role_of(name), std::string_view(name).ends_with("_ptsz")};
    if (entry_points_[id].role == Role::noise) continue;
    cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  for (const auto id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_STREAM_CREATED, CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED}) {
    cupti_.enable_callback(1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  // CUPTI counts the instructions of only each thread's first launch unless this whole domain is
  // on.
  if (on_cubin_) cupti_.enable_domain(1, subscriber_, CUPTI_CB_DOMAIN_RESOURCE);
  cupti_.check(cupti_.enable_domain(1, subscriber_, CUPTI_CB_DOMAIN_RUNTIME_API),
               "cuptiEnableDomain");
}

}  // namespace gpuharness::capture

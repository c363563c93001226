#include "harness/capture/api_callbacks.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <string_view>

#include "common/os/clock.hpp"
#include "harness/capture/attribution.hpp"
#include "harness/capture/call_details.hpp"
#include "harness/capture/sink.hpp"
#include "harness/intercept/contexts.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/faults.hpp"
#include "harness/intercept/graph_capture.hpp"

namespace gpuharness::capture {
namespace {

enum class Role : std::uint8_t {
  other,
  noise,
  launch,
  launch_with_config,
  launch_graph,
  begin_capture,
  end_capture,
  conditional,
  memset,
  allocate,
};

struct DriverCall {
  Role role = Role::other;
  bool per_thread = false;
};

/// By name, not by callback id, so that one build serves CUPTI versions newer than its headers.
Role role_of(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('_'));
  if (stem == "cuLaunchKernel" || stem == "cuLaunchCooperativeKernel") return Role::launch;
  if (stem == "cuLaunchKernelEx") return Role::launch_with_config;
  if (stem == "cuGraphLaunch") return Role::launch_graph;
  if (stem.starts_with("cuStreamBeginCapture")) return Role::begin_capture;
  if (stem == "cuStreamEndCapture") return Role::end_capture;
  if (stem == "cuGraphConditionalHandleCreate") return Role::conditional;
  if (stem.starts_with("cuMemset")) return Role::memset;
  if (stem.starts_with("cuMemAlloc") || stem == "cuMemHostAlloc") return Role::allocate;
  // The runtime makes these outside any call of its own, the first before every launch.
  for (const auto* noise : {"cuKernelGetName", "cuGetProcAddress", "cuGetExportTable",
                            "cuDeviceGetAttribute", "cuCtxGetCurrent"}) {
    if (stem == noise) return Role::noise;
  }
  return Role::other;
}

const Cupti* callback_cupti = nullptr;
pid_t subscribed_in = 0;
void (*first_context_hook)() = nullptr;
std::array<DriverCall, 2048> driver_calls;
std::atomic<bool> conditionals{false};
std::atomic<bool> own_call_seen{false};
std::uint64_t detailed_launches = 0;

struct PerThread {
  int depth;
  bool paused;             ///< As of the outermost call's start.
  std::uint64_t began;     ///< The same, and the time of any launch in it.
  journal::Launch launch;  ///< In progress if it has a number.
  std::uint32_t generation;
  CUcontext context;
  CUstream stream;
  std::uint32_t stream_id;
  std::array<CUfunction, 61> described;
  const char* call_name;  ///< The latest, and its id. CUPTI's names are constants.
  journal::TextId call_name_id;
};
thread_local PerThread self;

void note_context(CUcontext context) {
  static std::atomic<bool> any{false};
  contexts::add(context);
  if (!any.exchange(true)) first_context_hook();
}

std::uint32_t stream_id(CUcontext context, CUstream stream) {
  const auto generation = contexts::generation();
  if (self.generation != generation || self.context != context) {
    // Also how a context that is older than the subscription becomes known.
    if (context != nullptr) note_context(context);
  } else if (self.stream == stream) {
    return self.stream_id;
  }
  self.generation = generation;
  self.context = context;
  self.stream = stream;
  self.stream_id = 0;
  const bool per_thread = stream == CU_STREAM_PER_THREAD;
  callback_cupti->stream_id(context, per_thread || stream == CU_STREAM_LEGACY ? nullptr : stream,
                            per_thread ? 1 : 0, &self.stream_id);
  if (stream == CU_STREAM_LEGACY)
    sink::append(journal::Label{0, journal::Labelled::legacy_stream, self.stream_id});
  return self.stream_id;
}

/// cuLaunchKernel's parameters and cuLaunchKernelEx's name these alike.
std::pair<CUfunction, void**> kernel_of(Role role, const CUpti_CallbackData& data) {
  const auto read = [](const auto* from) { return std::pair(from->f, from->kernelParams); };
  if (role == Role::launch)
    return read(static_cast<const cuLaunchKernel_params*>(data.functionParams));
  return read(static_cast<const cuLaunchKernelEx_params*>(data.functionParams));
}

/// cuLaunchKernel's parameters and CUlaunchConfig name their members alike.
CUstream read_shape(const auto& from, journal::Launch& launch) {
  launch.grid = {from.gridDimX, from.gridDimY, from.gridDimZ};
  launch.block = {from.blockDimX, from.blockDimY, from.blockDimZ};
  launch.shared_bytes = from.sharedMemBytes;
  return from.hStream;
}

void begin_launch(DriverCall call, const CUpti_CallbackData& data) {
  journal::Launch launch{};
  CUstream stream = nullptr;
  if (call.role == Role::launch) {
    stream = read_shape(*static_cast<const cuLaunchKernel_params*>(data.functionParams), launch);
  } else if (call.role == Role::launch_graph) {
    stream = static_cast<const cuGraphLaunch_params*>(data.functionParams)->hStream;
    launch.is_graph = 1;
  } else if (const auto* config =
                 static_cast<const cuLaunchKernelEx_params*>(data.functionParams)->config) {
    stream = read_shape(*config, launch);
  }
  stream = graph_capture::explicit_stream(stream, call.per_thread);
  if (graph_capture::includes(stream)) return;

  launch.time = self.began;
  launch.number = sink::next_launch_number();
  if (self.paused) return;  // It keeps its number, so that a replay counts alike.
  launch.name = launch.is_graph != 0 ? 0 : sink::intern(data.symbolName);
  launch.correlation = data.correlationId;
  launch.stream = stream_id(data.context, stream);
  sink::append(launch);
  self.launch = launch;
  if (launch.number > detailed_launches || launch.is_graph != 0) return;
  const auto [function, arguments] = kernel_of(call.role, data);
  record_arguments(data.correlationId, function, arguments);
}

bool is_launch(Role role) { return role >= Role::launch && role <= Role::launch_graph; }

/// After the launch, when a lazily loaded kernel is surely there.
void describe_kernel(Role role, const CUpti_CallbackData& data) {
  CUfunction function = kernel_of(role, data).first;
  auto& slot = self.described[reinterpret_cast<std::uintptr_t>(function) % self.described.size()];
  if (std::exchange(slot, function) == function) return;
  const Driver& driver = *Driver::get();
  const OwnCalls own;
  constexpr auto attribute = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
  int bytes = 0;
  CUdevice device = 0;
  if (driver.function_attribute(&bytes, attribute, function) != CUDA_SUCCESS &&
      driver.context_device(&device) == CUDA_SUCCESS) {
    driver.kernel_attribute(&bytes, attribute, function, device);
  }
  if (bytes <= 0) return;
  sink::append(
      journal::KernelFacts{sink::intern(data.symbolName), static_cast<std::uint64_t>(bytes)});
}

void end_driver_call(Role role, int result, const CUpti_CallbackData& data) {
  if (is_launch(role)) {
    if (result == CUDA_SUCCESS && role != Role::launch_graph) describe_kernel(role, data);
    const auto launch = std::exchange(self.launch, {});
    if (launch.number == 0 || result == CUDA_SUCCESS) return;
    sink::append(journal::RefusedLaunch{launch.number, launch.name,
                                        static_cast<std::uint32_t>(result), launch.is_graph});
  } else if (result == CUDA_SUCCESS) {
    if (role == Role::begin_capture) graph_capture::began();
    if (role == Role::end_capture) graph_capture::ended();
    if (role == Role::conditional) conditionals = true;
  }
}

/// A few runtime functions return a string or a struct, not an error code.
int result_of(const CUpti_CallbackData& data, bool is_driver) {
  if (data.functionReturnValue == nullptr) return 0;
  const int result = *static_cast<const int*>(data.functionReturnValue);
  if (is_driver || result == 0) return result;
  const std::string_view name = data.functionName;
  return name.starts_with("cudaGetError") || name.starts_with("cudaCreateChannel") ? 0 : result;
}

journal::TextId id_of_call(const char* name) {
  // Each region needs the text for itself.
  if (std::exchange(self.call_name, sink::has_regions() ? nullptr : name) != name ||
      sink::has_regions()) {
    self.call_name_id = sink::intern(name);
  }
  return self.call_name_id;
}

void on_call(bool is_driver, CUpti_CallbackId id, const CUpti_CallbackData& data) {
  const DriverCall call = is_driver && id < driver_calls.size() ? driver_calls[id] : DriverCall{};
  if (data.callbackSite == CUPTI_API_ENTER) {
    attribution::saw_call(data.correlationId);
    // A driver call inside a runtime call shares its correlation id and is not shown on its own.
    if (self.depth == 0) self.paused = attribution::paused();
    if (self.paused) attribution::hide(data.correlationId, attribution::all_work);
    if (self.depth++ == 0 && !self.paused) {
      self.began = os::now_ns();
      sink::enter_call({self.began, 0, id_of_call(data.functionName), data.correlationId, 0,
                        static_cast<std::uint16_t>(is_driver)});
    }
    const bool all_stacks = detailed_launches > 0 || sink::has_regions();
    if (all_stacks ? self.depth == 1 : call.role == Role::allocate)
      record_stack(data.correlationId);
    if (is_launch(call.role)) begin_launch(call, data);
  } else if (self.depth > 0) {
    const int result = result_of(data, is_driver);
    end_driver_call(call.role, result, data);
    if (result != 0) faults::note(result);  // The case may go on to hide it with a reset.
    if (--self.depth > 0 || self.paused) return;
    sink::leave_call(os::now_ns(), static_cast<std::uint16_t>(result));
    if (result != 0 && result != CUDA_ERROR_NOT_READY && !is_driver)
      record_stack(data.correlationId);
  }
}

/// Such a call may be inside one of the program's and share its number, so only its own kind of
/// record is hidden.
void on_own_call(CUpti_CallbackId id, const CUpti_CallbackData& data) {
  const Role role = id < driver_calls.size() ? driver_calls[id].role : Role::other;
  own_call_seen.store(true, std::memory_order_relaxed);
  if (role == Role::memset) attribution::hide(data.correlationId, attribution::memsets);
  if (role == Role::allocate) attribution::hide(data.correlationId, attribution::memory);
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    note_context(data.context);
  } else if (id == CUPTI_CBID_RESOURCE_STREAM_CREATED) {
    contexts::add_stream(data.context, data.resourceHandle.stream);
  } else if (id == CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING) {
    contexts::remove_stream(data.context, data.resourceHandle.stream);
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    contexts::remove(data.context);
    // CUPTI reports no release for the memory that goes with a context.
    journal::Memory end{.time = os::now_ns(), .change = journal::MemoryChange::context_end};
    callback_cupti->context_id(data.context, &end.context);
    sink::append(end);
  }
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    // Also between regions, so that no dead handle is kept.
    if (getpid() == subscribed_in) on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
  } else if (!sink::wanted() && self.depth == 0) {
    return;
  } else if (OwnCalls::active()) {
    on_own_call(id, *static_cast<const CUpti_CallbackData*>(data));
  } else {
    on_call(domain == CUPTI_CB_DOMAIN_DRIVER_API, id,
            *static_cast<const CUpti_CallbackData*>(data));
  }
}

}  // namespace

CUpti_SubscriberHandle subscribe_to_calls(const Cupti& cupti, void (*on_first_context)()) {
  callback_cupti = &cupti;
  subscribed_in = getpid();
  first_context_hook = on_first_context;
  CUpti_SubscriberHandle subscriber = nullptr;
  cupti.check(cupti.subscribe(&subscriber, on_callback, nullptr), "cuptiSubscribe");

  for (CUpti_CallbackId id = 1; id < driver_calls.size(); ++id) {
    const char* name = nullptr;
    if (cupti.callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS) continue;
    if (name == nullptr) continue;
    driver_calls[id] = {role_of(name), std::string_view(name).ends_with("_ptsz")};
    if (driver_calls[id].role == Role::noise) continue;
    cupti.enable_callback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  for (const auto id :
       {CUPTI_CBID_RESOURCE_CONTEXT_CREATED, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_STREAM_CREATED, CUPTI_CBID_RESOURCE_STREAM_DESTROY_STARTING}) {
    cupti.enable_callback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  cupti.check(cupti.enable_domain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API), "cuptiEnableDomain");
  return subscriber;
}

void record_full_detail(std::uint64_t launches) { detailed_launches = launches; }

bool own_calls_seen() { return own_call_seen; }
bool conditional_graphs_seen() { return conditionals; }

}  // namespace gpuharness::capture

#include "harness/intercept/interposer.hpp"

#include <memory>
#include <thread>

#include "common/journal/writer.hpp"
#include "common/os/text.hpp"
#include "harness/capture/call_details.hpp"
#include "harness/intercept/bounded.hpp"
#include "harness/intercept/contexts.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/entry_points.hpp"
#include "harness/intercept/graph_capture.hpp"

namespace gpuharness::capture {
namespace {

LaunchHook launch_hook = nullptr;
std::array<void (*)(void*), 2> preparations{};

/// The runtime passes a CUkernel where the signature says CUfunction; each query refuses the other.
const char* symbol_of(CUfunction function) {
  const OwnCalls own;
  const char* name = nullptr;
  if (function == nullptr) return nullptr;
  if (Driver::get()->function_name(&name, function) == CUDA_SUCCESS) return name;
  return Driver::get()->kernel_name(&name, function) == CUDA_SUCCESS ? name : nullptr;
}

CUresult destroy_context(CUresult (*original)(CUcontext), bool /*per_thread*/, CUcontext context) {
  if (journal::is_open()) contexts::remove(context);
  return original(context);
}

CUresult launch(journal::Launch record, PendingLaunch::Kernel kernel, CUstream stream,
                bool per_thread, const std::function<int()>& submit) {
  if (!journal::is_open() || OwnCalls::active()) return static_cast<CUresult>(submit());
  stream = graph_capture::explicit_stream(stream, per_thread);
  if (graph_capture::includes(stream)) return static_cast<CUresult>(submit());

  for (const auto prepare : preparations) {
    if (prepare == nullptr) break;
    const OwnCalls own;
    prepare(stream);
  }
  if (launch_hook == nullptr) return static_cast<CUresult>(submit());
  contexts::note_current();
  const char* symbol = symbol_of(static_cast<CUfunction>(kernel.function));
  record.time = os::now_ns();
  record.number = journal::next_launch_number();
  record.name = journal::intern(symbol);
  journal::append(record);
  const int result = launch_hook(PendingLaunch(record, symbol, kernel, stream), submit);
  if (result != CUDA_SUCCESS) {
    journal::append(journal::RefusedLaunch{record.number, record.name,
                                           static_cast<std::uint32_t>(result), record.is_graph});
  }
  return static_cast<CUresult>(result);
}

template <class... Rest>
CUresult launch_kernel(CUresult (*original)(CUfunction, unsigned, unsigned, unsigned, unsigned,
                                            unsigned, unsigned, unsigned, CUstream, void**,
                                            Rest...),
                       bool per_thread, CUfunction function, unsigned gx, unsigned gy, unsigned gz,
                       unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream stream,
                       void** arguments, Rest... rest) {
  return launch({.grid = {gx, gy, gz}, .block = {bx, by, bz}, .shared_bytes = shared},
                {function, arguments}, stream, per_thread, [&] {
                  return original(function, gx, gy, gz, bx, by, bz, shared, stream, arguments,
                                  rest...);
                });
}

CUresult launch_with_config(CUresult (*original)(const CUlaunchConfig*, CUfunction, void**, void**),
                            bool per_thread, const CUlaunchConfig* config, CUfunction function,
                            void** arguments, void** extra) {
  const CUlaunchConfig shape = config != nullptr ? *config : CUlaunchConfig{};
  return launch({.grid = {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                 .block = {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                 .shared_bytes = shape.sharedMemBytes},
                {function, arguments}, shape.hStream, per_thread,
                [&] { return original(config, function, arguments, extra); });
}

CUresult launch_graph(CUresult (*original)(CUgraphExec, CUstream), bool per_thread,
                      CUgraphExec graph, CUstream stream) {
  return launch({.is_graph = 1}, {}, stream, per_thread, [&] { return original(graph, stream); });
}

void wrap_launches() {
  static bool done = false;
  if (std::exchange(done, true)) return;
  Wrapped<&launch_kernel<void**>>::install("cuLaunchKernel", "cuLaunchKernel_ptsz");
  Wrapped<&launch_kernel<>>::install("cuLaunchCooperativeKernel", "cuLaunchCooperativeKernel_ptsz");
  Wrapped<&launch_with_config>::install("cuLaunchKernelEx", "cuLaunchKernelEx_ptsz");
  Wrapped<&launch_graph>::install("cuGraphLaunch", "cuGraphLaunch_ptsz");
  graph_capture::watch();
}

}  // namespace

std::vector<std::string_view> PendingLaunch::arguments() const {
  return arguments_of(static_cast<CUfunction>(kernel_.function), kernel_.arguments);
}

std::string PendingLaunch::kernel() const {
  if (record_.is_graph != 0) return "(graph launch)";
  return symbol_ != nullptr ? os::demangle(symbol_) : "(unnamed kernel)";
}

std::optional<int> PendingLaunch::wait_for_device(os::Seconds limit) const {
  const Driver& driver = *Driver::get();
  const OwnCalls own;
  CUcontext context = nullptr;
  driver.current_context(&context);
  if (context != nullptr && !graph_capture::maybe_active()) {
    const auto result = std::make_shared<int>();
    const auto job = [&driver, context, result] {
      driver.set_context(context);
      *result = driver.synchronize_context();
      driver.set_context(nullptr);
    };
    return run_bounded(job, limit) ? std::optional(*result) : std::nullopt;
  }
  // On this thread, since the stream may be its own default one.
  for (const os::Stopwatch watch; watch.elapsed() < limit; std::this_thread::yield()) {
    const CUresult result = driver.query_stream(static_cast<CUstream>(stream_));
    if (result != CUDA_ERROR_NOT_READY) return result;
  }
  return std::nullopt;
}

void interpose_launches(LaunchHook hook) {
  launch_hook = hook;
  Wrapped<&destroy_context>::install("cuCtxDestroy_v2");
  wrap_launches();
}

void prepare_launches(void (*prepare)(void* stream)) {
  preparations.at(preparations[0] == nullptr ? 0 : 1) = prepare;
  wrap_launches();
}

}  // namespace gpuharness::capture

// libcuda.so.1 of the stand-in machine: two devices whose kernels are host functions.
#include <cupti.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <string_view>
#include <utility>

#include "common/os/clock.hpp"
#include "tests/standin/machine.hpp"

/// The stand-in debugger's "kernel entry": the one place where blockIdx has a value.
extern "C" __attribute__((noinline)) int standin_entered(int value,
                                                         const standin::Index& blockIdx) {
  return blockIdx.x + value;
}

namespace standin {
namespace {

std::array<Context, 2> contexts{{{0, false}, {1, false}}};
thread_local Context* current = nullptr;
std::atomic<std::uint32_t> last_correlation{0};
std::atomic<bool> faulted{false};
std::atomic<bool> blocked{false};
std::atomic<bool> started{false};

constexpr std::size_t memory_bytes = std::size_t{10'000} << 20;
constexpr std::size_t context_bytes = std::size_t{500} << 20;
std::atomic<std::size_t> allocated_bytes{0};
/// It saves a loop that waits after each launch from searching all the work so far each time.
bool any_unfinished = false;

CUresult traced(std::uint32_t id, const void* parameters, const char* symbol, auto body) {
  const std::uint32_t correlation = ++last_correlation;
  const auto report = machine().on_call;
  if (report != nullptr) report(id, true, correlation, parameters, symbol, CUDA_SUCCESS);
  const CUresult result = faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : body(correlation);
  if (report != nullptr) report(id, false, correlation, parameters, symbol, result);
  return result;
}

CUresult run(const Kernel& kernel, int value, std::uint32_t correlation) {
  standin_entered(value, {0});
  const std::lock_guard lock(machine().mutex);
  const bool done = kernel.behaviour == Behaviour::finishes && !blocked;
  if (machine().keep_work) {
    machine().work.push_back({&kernel, current, correlation, done ? gpuharness::os::now_ns() : 0});
  }
  if (!done) any_unfinished = true;
  if (kernel.behaviour == Behaviour::never_finishes) blocked = true;
  if (kernel.behaviour == Behaviour::faults) {
    faulted = true;
    for (auto& work : machine().work) work.start = 0;
  }
  return CUDA_SUCCESS;
}

CUresult wait(std::uint32_t /*correlation*/) {
  if (blocked) sleep(60);
  if (misbehaves("slow_wait")) usleep(2000);
  const std::lock_guard lock(machine().mutex);
  if (!std::exchange(any_unfinished, false)) return CUDA_SUCCESS;
  for (auto& work : machine().work) {
    if (work.context == current && work.start == 0) work.start = gpuharness::os::now_ns();
    if (work.start == 0) any_unfinished = true;
  }
  return CUDA_SUCCESS;
}

struct Block {
  std::size_t bytes;
  int device;
};

/// The machine's mutex guards the blocks. They are never destroyed, since static destructors free
/// some.
std::map<CUdeviceptr, Block>& blocks() {
  static auto* const by_address = new std::map<CUdeviceptr, Block>;
  return *by_address;
}

void note_memory(bool is_release, CUdeviceptr address, Block block, std::uint32_t correlation) {
  if (!machine().keep_work) return;
  machine().memory.push_back(
      {is_release, address, block.bytes, block.device, correlation, gpuharness::os::now_ns()});
}

/// Of the processes that name one file in STANDIN_DEVICE, only the first to ask gets more than half
/// of the memory, until it ends.
bool has_room_for(std::size_t bytes) {
  const char* shared = std::getenv("STANDIN_DEVICE");
  if (shared == nullptr || bytes <= memory_bytes / 2) return bytes <= memory_bytes;
  static const int file = open(shared, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  return bytes <= memory_bytes && flock(file, LOCK_EX | LOCK_NB) == 0;
}

/// The lowest free address is taken, so that addresses recur as they do on a GPU.
CUresult allocate(CUdeviceptr* address, std::size_t bytes, std::uint32_t correlation) {
  constexpr CUdeviceptr spacing = CUdeviceptr{1} << 36;
  if (!has_room_for(bytes)) return CUDA_ERROR_OUT_OF_MEMORY;
  const std::lock_guard lock(machine().mutex);
  *address = spacing;
  while (blocks().contains(*address)) *address += spacing;
  if (machine().has_real_memory) {
    *address = reinterpret_cast<CUdeviceptr>(
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  }
  const Block block{bytes, current != nullptr ? current->device : 0};
  blocks()[*address] = block;
  allocated_bytes += bytes;
  note_memory(false, *address, block, correlation);
  return CUDA_SUCCESS;
}

CUresult release(CUdeviceptr address, std::uint32_t correlation) {
  const std::lock_guard lock(machine().mutex);
  const auto block = blocks().extract(address);
  if (!block) return CUDA_ERROR_INVALID_VALUE;
  allocated_bytes -= block.mapped().bytes;
  note_memory(true, address, block.mapped(), correlation);
  return CUDA_SUCCESS;
}

/// As with CUPTI, the memory goes without a record of its release.
CUresult reset(Context& context) {
  if (machine().on_context_end != nullptr) machine().on_context_end(&context);
  const std::lock_guard lock(machine().mutex);
  context.created = false;
  std::erase_if(blocks(), [&](const auto& entry) {
    if (entry.second.device == context.device) allocated_bytes -= entry.second.bytes;
    return entry.second.device == context.device;
  });
  return CUDA_SUCCESS;
}

template <class T>
CUresult give(T* out, T value) {
  *out = value;
  return CUDA_SUCCESS;
}

}  // namespace

Machine& machine() {
  static auto* const instance = new Machine;
  return *instance;
}

}  // namespace standin

using standin::give;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned /*flags*/) {
  if (standin::misbehaves("init_hangs")) sleep(60);
  const char* tool = std::getenv("CUDA_INJECTION64_PATH");
  if (void* library =
          standin::started.exchange(true) || tool == nullptr ? nullptr : dlopen(tool, RTLD_NOW)) {
    reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
  }
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  return give(version, standin::misbehaves("old_driver") ? 12040 : 13000);
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  return give<const char*>(
      name, error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : nullptr);
}

CUresult cuDeviceGetCount(int* count) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (!standin::started) return CUDA_ERROR_NOT_INITIALIZED;
  return give(count, visible == nullptr || std::strchr(visible, ',') != nullptr ? 2 : 1);
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice /*device*/) {
  return give(bytes, standin::memory_bytes);
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = standin::memory_bytes - standin::context_bytes - standin::allocated_bytes;
  return give(total, standin::memory_bytes);
}

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  const cuMemAlloc_v2_params parameters{address, bytes};
  return standin::traced(3, &parameters, nullptr, [&](std::uint32_t correlation) {
    return standin::allocate(address, bytes, correlation);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  const cuMemFree_v2_params parameters{address};
  return standin::traced(4, &parameters, nullptr, [&](std::uint32_t correlation) {
    return standin::release(address, correlation);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, std::size_t bytes, unsigned /*flags*/) {
  return cuMemAlloc(address, bytes);
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return standin::traced(5, &device, nullptr, [&](std::uint32_t /*correlation*/) {
    return standin::reset(standin::contexts.at(device));
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  auto& context = standin::contexts.at(device);
  {
    const std::lock_guard lock(standin::machine().mutex);
    if (--context.references > 0) return CUDA_SUCCESS;
  }
  return standin::reset(context);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* /*flags*/, int* active) {
  const std::lock_guard lock(standin::machine().mutex);
  return give(active, standin::contexts.at(device).created ? 1 : 0);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "Stand-in %d", standin::misbehaves("twins") ? 0 : device);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (standin::misbehaves("no_room_for_context")) return CUDA_ERROR_OUT_OF_MEMORY;
  auto& chosen = standin::contexts.at(device);
  bool is_new = false;
  {
    const std::lock_guard lock(standin::machine().mutex);
    is_new = !std::exchange(chosen.created, true);
    ++chosen.references;
  }
  if (is_new && standin::machine().on_context != nullptr) standin::machine().on_context(&chosen);
  return give(context, reinterpret_cast<CUcontext>(&chosen));
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return give(&standin::current, reinterpret_cast<standin::Context*>(context));
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return give(context, reinterpret_cast<CUcontext>(standin::current));
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return standin::current != nullptr ? give(device, standin::current->device)
                                     : CUDA_ERROR_INVALID_CONTEXT;
}
CUresult cuModuleLoadData(CUmodule* module, const void* /*image*/) { return give(module, {}); }

CUresult cuModuleGetFunction(CUfunction* function, CUmodule /*module*/, const char* name) {
  auto* kernel = new standin::Kernel{name, standin::Behaviour::finishes};
  return give(function, reinterpret_cast<CUfunction>(kernel));
}

extern "C" CUresult cuFuncGetName(const char** name, CUfunction function) {
  return give(name, reinterpret_cast<standin::Kernel*>(function)->symbol);
}

CUresult cuLaunchKernel(CUfunction function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, CUstream stream,
                        void** arguments, void** extra) {
  const auto& kernel = *reinterpret_cast<standin::Kernel*>(function);
  const cuLaunchKernel_params parameters{function, gx,     gy,     gz,        bx,   by,
                                         bz,       shared, stream, arguments, extra};
  return standin::traced(1, &parameters, kernel.symbol, [&](std::uint32_t correlation) {
    if (bx > 1024) return CUDA_ERROR_INVALID_VALUE;
    if (standin::blocked && standin::misbehaves("full_queue")) sleep(60);
    if (kernel.body != nullptr) kernel.body(arguments);
    const int value = arguments != nullptr ? *static_cast<int*>(arguments[0]) : 0;
    return standin::run(kernel, value, correlation);
  });
}

CUresult cuCtxSynchronize() { return standin::traced(2, nullptr, nullptr, standin::wait); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/// Reports a successful call of this name, for entry points whose work the stand-in does not do.
extern "C" void standin_report_call(const char* name) {
  const auto& names = standin::call_names;
  const auto id = std::find(names.begin(), names.end(), std::string_view(name)) - names.begin();
  standin::traced(static_cast<std::uint32_t>(id), nullptr, nullptr,
                  [](std::uint32_t /*correlation*/) { return CUDA_SUCCESS; });
}

#include "harness/capture/cupti_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <stdexcept>

#include "common/os/environment.hpp"
#include "harness/capture/rival_tool.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/elf_symbols.hpp"
#include "harness/intercept/library_functions.hpp"

namespace gpuharness::capture {

using intercept::Driver;
using intercept::executable_imports;
using intercept::version_text;

namespace {

constexpr int oldest_cuda = 12;
constexpr int newest_cuda = 13;

/// CUPTI counted its versions from 1, with CUDA 12.0 at 18, until 13.0 became 130000.
int cuda_major(std::uint32_t api_version) {
  if (api_version >= 100'000) return static_cast<int>(api_version / 10'000);
  return api_version >= 18 ? 12 : 11;
}

/// The path of a CUPTI that is in the process already, or an empty one.
std::string resident_copy() {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* result) {
        if (!os::Path(object->dlpi_name).filename().string().starts_with("libcupti")) return 0;
        *static_cast<std::string*>(result) = object->dlpi_name;
        return 1;
      },
      &path);
  return path;
}

/// The places to look for a CUPTI that the driver can serve, the newest version first.
os::Strings candidates(int driver_major) {
  os::Strings paths;
  for (int major = std::min(driver_major, newest_cuda); major >= oldest_cuda; --major) {
    const std::string file = "libcupti.so." + std::to_string(major);
    paths.push_back(GPUHARNESS_CUPTI_DIR "/" + file);
    paths.push_back(file);
    for (const auto& root : {os::env("CUDA_HOME").value_or(""), std::string("/usr/local/cuda")}) {
      if (root.empty()) continue;
      paths.push_back(os::Path(root) / "lib64" / file);
      paths.push_back(os::Path(root) / "extras/CUPTI/lib64" / file);
    }
  }
  paths.emplace_back(GPUHARNESS_CUPTI_DIR
                     "/libcupti.so");  // Any version, so that a mismatch is named.
  return paths;
}

void* open_first(const os::Strings& paths) {
  std::string first_error;
  for (const auto& path : paths) {
    if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    if (first_error.empty()) first_error = intercept::load_error();
  }
  throw std::runtime_error("CUPTI could not be loaded (" + first_error +
                           "); set GPUHARNESS_CUPTI to the path of a libcupti.so for CUDA " +
                           version_text(Driver::installed().version()) + " or older");
}

}  // namespace

Cupti Cupti::load(const os::Path& chosen) {
  const int driver_major = Driver::require().version() / 1000;
  const std::string resident = resident_copy();
  const std::string only = chosen.empty() ? resident : chosen.string();
  void* library = open_first(only.empty() ? candidates(driver_major) : os::Strings{only});

  Cupti cupti;
  cupti.library = library;
  const intercept::LibraryFunctions bind(library);
  cupti.path = bind.path();

  decltype(&cuptiGetVersion) get_version{};
  bind(get_version, "cuptiGetVersion");
  get_version(&cupti.api_version);
  const int major = cuda_major(cupti.api_version);
  if (major < oldest_cuda || major > newest_cuda) {
    throw std::runtime_error(cupti.describe() + ": only the records of CUDA 12 and 13 are known");
  }
  if (major > driver_major) {
    throw std::runtime_error(cupti.describe() + ": this CUPTI needs a newer driver");
  }

  bind(cupti.result_string, "cuptiGetResultString");
  bind(cupti.subscribe, "cuptiSubscribe");
  bind(cupti.unsubscribe, "cuptiUnsubscribe");
  bind(cupti.enable_domain, "cuptiEnableDomain");
  bind(cupti.enable_callback, "cuptiEnableCallback");
  bind(cupti.callback_name, "cuptiGetCallbackName");
  bind(cupti.get_stream_id, "cuptiGetStreamIdEx");
  bind(cupti.context_id, "cuptiGetContextId");
  bind(cupti.register_clock, "cuptiActivityRegisterTimestampCallback");
  bind(cupti.register_buffers, "cuptiActivityRegisterCallbacks");
  bind(cupti.set_attribute, "cuptiActivitySetAttribute");
  bind(cupti.enable_activity, "cuptiActivityEnable");

  bind(cupti.next_record, "cuptiActivityGetNextRecord");
  bind(cupti.dropped_records, "cuptiActivityGetNumDroppedRecords");
  bind(cupti.flush, "cuptiActivityFlushAll");
  return cupti;
}

std::optional<std::uint32_t> Cupti::id_of_stream(CUcontext context, CUstream stream) const {
  const bool per_thread = stream == CU_STREAM_PER_THREAD;
  if (per_thread || stream == CU_STREAM_LEGACY) stream = nullptr;
  std::uint32_t id = 0;
  if (get_stream_id(context, stream, per_thread ? 1 : 0, &id) != CUPTI_SUCCESS) return std::nullopt;
  return id;
}

std::string Cupti::describe() const {
  return path.string() + " (API version " + std::to_string(api_version) + ", CUDA " +
         std::to_string(cuda_major(api_version)) + ") with a driver for CUDA " +
         version_text(Driver::installed().version());
}

void Cupti::check(CUptiResult result, const char* call) const {
  if (result == CUPTI_SUCCESS) return;
  const char* name = nullptr;
  result_string(result, &name);
  std::string message = std::string(call) + " failed with " +
                        (name != nullptr ? name : "error " + std::to_string(result)) + " in " +
                        describe();
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    message += "; another CUPTI client is active. If it is the program, " + advice_on_own_cupti();
  }
  throw std::runtime_error(message);
}

bool program_links_cupti() {
  return executable_imports("cuptiSubscribe") ||
         executable_imports("cuptiActivityRegisterCallbacks");
}

}  // namespace gpuharness::capture

#include "harness/programs/loaded_capsule.hpp"

#include <cstring>
#include <thread>

#include "common/os/text.hpp"
#include "harness/programs/checked_call.hpp"

namespace gpuharness::programs {
namespace {

/// The first GPU of the recorded architecture, or else the first of all.
CUdevice choose_device(std::uint32_t capability) {
  int count = 0;
  call("cuInit", 0U);
  call("cuDeviceGetCount", &count);
  for (CUdevice device = 0; device < count; ++device) {
    if (driver().capability_of(device) == capability) return device;
  }
  return 0;
}

std::string architecture_text(const std::string& gpu, std::uint32_t capability) {
  return "sm_" + std::to_string(capability) + " (" + gpu + ")";
}

std::string read_device_memory(CUdeviceptr address, std::size_t bytes) {
  std::string content(bytes, '\0');
  call("cuMemcpy", content.data(), address, bytes);
  return content;
}

}  // namespace

LoadedCapsule::LoadedCapsule(const capsule::Capsule& capsule, const FixedAddresses& addresses)
    : capsule_(capsule), addresses_(addresses), device_(choose_device(capsule.origin.capability)) {
  addresses.reserve();
  CUcontext context = nullptr;
  call("cuDevicePrimaryCtxRetain", &context, device_);
  call("cuCtxSetCurrent", context);
  load_code();
  addresses.map(device_);
  apply_settings();
  locate_regions();
}

void LoadedCapsule::load_code() {
  // The copy is aligned, which the cubin inside the capsule is not. The driver may go on using it.
  static const std::string image(capsule_.cubin);
  CUresult result = driver().call("cuModuleLoadData", &module_, image.data());
  if (result == CUDA_SUCCESS)
    result =
        driver().call("cuModuleGetFunction", &kernel_, module_, capsule_.launch.symbol.c_str());
  if (result == CUDA_SUCCESS) return;
  const capsule::Origin& origin = capsule_.origin;
  const std::uint32_t capability = driver().capability_of(device_);
  if (capability != origin.capability) {
    throw std::runtime_error("its code is for another architecture: it was made on " +
                             architecture_text(origin.gpu, origin.capability) + ", and here is " +
                             architecture_text(driver().name_of(device_), capability));
  }
  throw std::runtime_error("the driver for CUDA " + intercept::version_text(driver().version()) +
                           " refuses its code with " + driver().error_name(result));
}

/// The driver refuses to set what the compiler has fixed, even to the same value.
void LoadedCapsule::apply_settings() const {
  for (const auto& [id, value] : capsule_.launch.function_attributes) {
    int present = 0;
    call("cuFuncGetAttribute", &present, id, kernel_);
    if (present != static_cast<int>(value))
      call("cuFuncSetAttribute", kernel_, id, static_cast<int>(value));
  }
  for (const auto& [id, value] : capsule_.launch.context_limits) {
    std::size_t present = 0;
    call("cuCtxGetLimit", &present, id);
    if (present != value) call("cuCtxSetLimit", id, value);
  }
}

void LoadedCapsule::locate_regions() {
  for (const capsule::Region& region : capsule_.regions) {
    CUdeviceptr& address = region_addresses_.emplace_back(region.address);
    if (!region.is_variable()) continue;
    std::size_t bytes = 0;
    call("cuModuleGetGlobal_v2", &address, &bytes, module_, region.name.c_str());
    if (bytes != region.content.size())
      throw std::runtime_error("its variable " + region.name + " does not fit its code");
    moves_.add(region.address, address, bytes);
  }
  const auto allocations = capsule::covering_ranges(capsule_.regions, 1);
  for (std::size_t i = 0; i < capsule_.regions.size(); ++i) {
    const std::string_view recorded = capsule_.regions[i].content;
    if (!capsule_.regions[i].is_variable()) continue;
    moves_.add_loaded_addresses(recorded, read_device_memory(region_addresses_[i], recorded.size()),
                                allocations);
  }
  moves_back_ = moves_.reversed();
}

void LoadedCapsule::restore_memory(std::uint8_t filler) const {
  addresses_.fill(filler);
  for (std::size_t i = 0; i < capsule_.regions.size(); ++i) {
    std::string content(capsule_.regions[i].content);
    moves_.apply(content, region_addresses_[i]);
    call("cuMemcpy", region_addresses_[i], content.data(), content.size());
  }
  call("cuCtxSynchronize");
}

capsule::Outcome LoadedCapsule::run(std::optional<os::Seconds> limit) const {
  using Ending = capsule::Outcome::Ending;
  const capsule::Launch& launch = capsule_.launch;
  std::vector<CUlaunchAttribute> attributes;
  for (const auto& [id, value] : launch.attributes) {
    CUlaunchAttribute& attribute = attributes.emplace_back();
    attribute.id = static_cast<CUlaunchAttributeID>(id);
    std::memcpy(&attribute.value, value.data(), sizeof value);
  }
  const auto& [grid, block] = std::pair(launch.grid, launch.block);
  const CUlaunchConfig config{grid[0],
                              grid[1],
                              grid[2],
                              block[0],
                              block[1],
                              block[2],
                              launch.shared_bytes,
                              nullptr,
                              attributes.data(),
                              static_cast<unsigned>(attributes.size())};
  std::string parameters = launch.parameters;
  moves_.apply(parameters, 0);
  std::size_t parameter_bytes = parameters.size();
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, parameters.data(),
                             CU_LAUNCH_PARAM_BUFFER_SIZE, &parameter_bytes, CU_LAUNCH_PARAM_END};
  void** none = nullptr;
  call("cuLaunchKernelEx", &config, kernel_, none, parameters.empty() ? none : extra.data());

  for (const os::Stopwatch watch;
       limit && driver().query_stream(nullptr) == CUDA_ERROR_NOT_READY;) {
    if (watch.elapsed() > *limit) return {Ending::still_running};
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const CUresult result = driver().synchronize_context();
  if (result != CUDA_SUCCESS) return {Ending::faulted, driver().error_name(result)};
  return {Ending::finished};
}

std::string LoadedCapsule::content_of(std::size_t region) const {
  const CUdeviceptr address = region_addresses_.at(region);
  std::string content = read_device_memory(address, capsule_.regions[region].content.size());
  moves_back_.apply(content, address);
  return content;
}

}  // namespace gpuharness::programs

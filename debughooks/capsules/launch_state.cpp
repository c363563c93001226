#include "debughooks/capsules/launch_state.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "common/debuginfo/cubin.hpp"
#include "common/debuginfo/machine_code.hpp"
#include "debughooks/typed_arguments.hpp"
#include "harness/capture/device_launches.hpp"
#include "harness/intercept/kernel_info.hpp"
#include "harness/intercept/kernel_module.hpp"

namespace gpuharness::debughooks {
namespace {

using intercept::Driver;

struct ParameterPlace {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

std::vector<ParameterPlace> parameter_places(CUfunction function) {
  std::vector<ParameterPlace> places;
  for (ParameterPlace place;;) {
    const CUresult result = Driver::installed().call("cuFuncGetParamInfo", function, places.size(),
                                                     &place.offset, &place.bytes);
    if (result == CUDA_ERROR_NOT_SUPPORTED)
      throw std::runtime_error("that needs a driver for CUDA 12.4 or later");
    if (result != CUDA_SUCCESS) return places;
    places.push_back(place);
  }
}

/// A program may pass all arguments in one buffer, through the launch's `extra` options.
std::string_view buffer_in_extra(void** extra) {
  const char* start = nullptr;
  std::size_t bytes = 0;
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    const auto option = reinterpret_cast<std::uintptr_t>(extra[0]);
    if (option == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT) start = static_cast<char*>(extra[1]);
    if (option == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT) bytes = *static_cast<std::size_t*>(extra[1]);
  }
  return start != nullptr ? std::string_view(start, bytes) : std::string_view();
}

std::string parameter_bytes(const intercept::LaunchCall& call, CUfunction function) {
  if (call.arguments == nullptr) return std::string(buffer_in_extra(call.extra));
  std::string bytes;
  void** argument = call.arguments;
  for (const auto& [offset, size] : parameter_places(function)) {
    bytes.resize(offset);
    bytes.append(static_cast<const char*>(*argument++), size);
  }
  return bytes;
}

std::vector<capsule::LaunchAttribute> kept_attributes(const intercept::LaunchCall& call) {
  std::vector<capsule::LaunchAttribute> kept;
  if (call.is_cooperative) kept.push_back({CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {1}});
  for (const CUlaunchAttribute& attribute : call.attributes) {
    if (!capsule::LaunchAttribute::is_kept(attribute.id)) continue;
    capsule::LaunchAttribute& copy = kept.emplace_back();
    copy.id = attribute.id;
    std::memcpy(copy.value.data(), &attribute.value, sizeof copy.value);
  }
  return kept;
}

/// These are the attributes that a program can set.
std::vector<capsule::Setting> function_attributes(CUfunction function) {
  std::vector<capsule::Setting> settings;
  for (const CUfunction_attribute attribute :
       {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE}) {
    int value = 0;
    if (Driver::installed().function_attribute(&value, attribute, function) == CUDA_SUCCESS)
      settings.push_back({attribute, static_cast<std::uint32_t>(value)});
  }
  return settings;
}

std::vector<capsule::Setting> context_limits() {
  std::vector<capsule::Setting> settings;
  for (const CUlimit limit :
       {CU_LIMIT_STACK_SIZE, CU_LIMIT_PRINTF_FIFO_SIZE, CU_LIMIT_MALLOC_HEAP_SIZE}) {
    std::size_t value = 0;
    if (Driver::installed().call("cuCtxGetLimit", &value, limit) == CUDA_SUCCESS)
      settings.push_back({limit, value});
  }
  return settings;
}

}  // namespace

capsule::Launch describe_launch(const intercept::LaunchCall& call) {
  const char* symbol = intercept::kernel_symbol(call);
  CUfunction function = intercept::function_of(call);
  return {.symbol = symbol != nullptr ? symbol : "",
          .grid = call.grid,
          .block = call.block,
          .shared_bytes = call.shared_bytes,
          .parameters = parameter_bytes(call, function),
          .attributes = kept_attributes(call),
          .function_attributes = function_attributes(function),
          .context_limits = context_limits()};
}

std::vector<ArgumentBytes> arguments_of(const intercept::LaunchCall& call,
                                        const capsule::Launch& launch) {
  const std::vector<Argument> typed = typed_arguments(call);
  const std::string_view all = launch.parameters;
  std::vector<ArgumentBytes> arguments;
  for (const auto& [offset, size] : parameter_places(intercept::function_of(call))) {
    const std::size_t index = arguments.size();
    ArgumentBytes argument{"argument " + std::to_string(index + 1),
                           all.substr(std::min(offset, all.size()), size)};
    if (index < typed.size()) {
      if (!typed[index].name.empty()) argument.label += " (" + std::string(typed[index].name) + ")";
      argument.is_pointer = typed[index].type->kind == debuginfo::Type::Kind::pointer;
    }
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

std::vector<Pointee> variables_of(CUmodule module, std::string_view cubin) {
  const debuginfo::ElfFile elf(cubin);
  std::vector<Pointee> variables;
  for (const auto& symbol : elf.symbols()) {
    if (symbol.type == STT_SECTION || symbol.size == 0 || symbol.section >= elf.sections().size())
      continue;
    const std::string_view section = elf.sections()[symbol.section].name;
    if (!section.starts_with(".nv.global") && section != ".nv.constant3") continue;
    Pointee variable{Pointee::Kind::memory,
                     {capsule::Region::Kind::variable, std::string(symbol.name)}};
    if (Driver::installed().call("cuModuleGetGlobal_v2", &variable.region.address, &variable.bytes,
                                 module, variable.region.name.c_str()) == CUDA_SUCCESS)
      variables.push_back(std::move(variable));
  }
  return variables;
}

void require_self_contained(std::string_view image, const std::string& symbol) {
  const debuginfo::Cubin cubin(image);
  if (cubin.find(symbol) == nullptr) throw std::runtime_error("its device code was not found");
  const auto uses_texture = [&](std::string_view name) {
    const auto* function = cubin.find(name);
    return function != nullptr && debuginfo::uses_texture(function->code);
  };
  const auto is_among = [&](const std::vector<std::string_view>& kernels) {
    return std::find(kernels.begin(), kernels.end(), symbol) != kernels.end();
  };
  if (uses_texture(symbol) || is_among(capture::kernels_that_call(image, uses_texture)))
    throw std::runtime_error("its kernel uses a texture or a surface");
  if (is_among(capture::kernels_that_launch(image)))
    throw std::runtime_error("its kernel can launch work from the device");
}

}  // namespace gpuharness::debughooks

#include "debughooks/typed_arguments.hpp"

#include <map>
#include <mutex>

#include "common/debuginfo/loaded_kernels.hpp"
#include "common/os/signature.hpp"
#include "harness/intercept/kernel_info.hpp"

namespace gpuharness::debughooks {
namespace {

struct KnownParameter {
  std::string name;
  const debuginfo::Type* type;
  bool has_debug_type;
};

class ParameterCache {
 public:
  const std::vector<KnownParameter>& of(const intercept::LaunchCall& call) {
    const char* symbol = intercept::kernel_symbol(call);
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] =
        by_kernel_.try_emplace({call.function, symbol != nullptr ? symbol : ""});
    if (is_new) entry->second = look_up(call, entry->first.second);
    return entry->second;
  }

 private:
  std::vector<KnownParameter> look_up(const intercept::LaunchCall& call,
                                      const std::string& symbol) {
    const std::string signature = os::demangle(symbol);
    os::Strings type_names = os::parameter_types(signature);
    auto found = kernels_.parameters(symbol);
    std::size_t count = found ? found->size() : SIZE_MAX;
    if (signature.ends_with(')')) count = type_names.size();
    const std::vector<std::size_t> sizes = intercept::parameter_sizes(call, count);
    if (type_names.size() != sizes.size()) type_names.assign(sizes.size(), "");
    if (!found || found->size() != sizes.size()) found.emplace(sizes.size());

    std::vector<KnownParameter> parameters;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const auto& [name, type] = (*found)[i];
      // The host and the device can disagree about a type, as they do about some lambdas.
      const bool fits = type != nullptr && type->bytes == sizes[i];
      parameters.push_back(
          {name, fits ? type : &debuginfo::type_from_name(type_names[i], sizes[i], types_),
           type != nullptr});
    }
    return parameters;
  }

  std::mutex mutex_;
  debuginfo::LoadedKernels kernels_;
  debuginfo::TypeStore types_;
  /// The symbol is part of the key because the driver reuses the handles of an unloaded module.
  std::map<std::pair<CUfunction, std::string>, std::vector<KnownParameter>> by_kernel_;
};

}  // namespace

std::vector<Argument> typed_arguments(const intercept::LaunchCall& call) {
  // It is never destroyed, because static destructors may launch kernels.
  static auto* const cache = new ParameterCache;
  std::vector<Argument> arguments;
  if (call.function == nullptr || call.arguments == nullptr) return arguments;
  for (const auto& [name, type, has_debug_type] : cache->of(call)) {
    const auto* bytes = static_cast<const char*>(call.arguments[arguments.size()]);
    arguments.push_back({name, type, {bytes, type->bytes}, has_debug_type});
  }
  return arguments;
}

}  // namespace gpuharness::debughooks

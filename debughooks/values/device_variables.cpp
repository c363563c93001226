#include "debughooks/values/device_variables.hpp"

#include "harness/intercept/kernel_module.hpp"

namespace gpuharness::debughooks {

const DeviceVariables::Variable* DeviceVariables::find(std::uint64_t ordinal) const {
  const auto found = by_ordinal_.find(ordinal);
  return found != by_ordinal_.end() ? &found->second : nullptr;
}

void DeviceVariables::before(const Step& step) {
  if (step.launch == nullptr || wanted_.empty() || !kernels_.insert(step.launch->function).second)
    return;
  const intercept::InternalCalls internal;
  const intercept::Driver& driver = intercept::Driver::installed();
  CUmodule module = intercept::module_of(*step.launch);
  if (module == nullptr) return;
  for (const std::string& symbol : wanted_) {
    intercept::FoundVariable found{symbol.c_str()};
    if (driver.call("cuModuleGetGlobal_v2", &found.address, &found.bytes, module, found.symbol) ==
        CUDA_SUCCESS)
      note_variable(found);
  }
}

void DeviceVariables::note_variable(const intercept::FoundVariable& found) {
  const std::uint64_t ordinal = trace::ordinal_of_variable(found.symbol);
  const auto [entry, is_new] =
      by_ordinal_.try_emplace(ordinal, Variable{found.symbol, found.address});
  if (entry->second.address != found.address) entry->second.address = 0;
  if (!is_new) return;
  const intercept::InternalCalls internal;
  unsigned is_managed = 0;
  intercept::Driver::installed().call("cuPointerGetAttribute", &is_managed,
                                      CU_POINTER_ATTRIBUTE_IS_MANAGED, found.address);
  allocations_.add(found.address,
                   {found.bytes, ordinal,
                    is_managed != 0 ? journal::MemoryKind::managed : journal::MemoryKind::device});
}

void DeviceVariables::finish(trace::Report& report) {
  for (const auto& [ordinal, variable] : by_ordinal_) report.variables.push_back(variable.symbol);
}

}  // namespace gpuharness::debughooks

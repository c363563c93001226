#include "debughooks/values/value_pass.hpp"

#include "debughooks/values/alterations.hpp"
#include "debughooks/values/element_watch.hpp"
#include "debughooks/values/handovers.hpp"

namespace gpuharness::debughooks {

void add_value_interceptors(const protocol::pass::TraceValue& request,
                            intercept::ProcessState& process, const settings::Settings& settings) {
  // The tracker comes second, so that an observer finds a block from its allocation to its release.
  auto& steps = process.chain.add<DeviceSteps>(request);
  const ProgramMemory memory(process, process.chain.add<intercept::AllocationTracker>(process));
  const auto& variables = steps.add<DeviceVariables>(memory.allocations(), request.variables);
  steps.add<Alterations>(memory, request);
  if (request.keeps_handovers) steps.add<Handovers>(memory, settings.scan_bytes);
  if (request.watch.width != 0)
    steps.add<ElementWatch>(memory, variables, request.watch, settings.scan_bytes);
}

}  // namespace gpuharness::debughooks

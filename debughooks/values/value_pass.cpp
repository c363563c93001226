#include "debughooks/values/value_pass.hpp"

namespace gpuharness::debughooks {

void add_value_interceptors(const protocol::pass::TraceValue& /*request*/,
                            intercept::ProcessState& /*process*/,
                            const settings::Settings& /*settings*/) {}

}  // namespace gpuharness::debughooks

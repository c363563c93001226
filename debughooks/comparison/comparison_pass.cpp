#include "debughooks/comparison/comparison_pass.hpp"

namespace gpuharness::debughooks {

void add_comparison_interceptors(const protocol::pass::CompareBuilds& /*request*/,
                                 intercept::ProcessState& /*process*/,
                                 const settings::Settings& /*settings*/) {}

}  // namespace gpuharness::debughooks

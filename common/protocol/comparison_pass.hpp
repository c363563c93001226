#pragma once

namespace gpuharness::protocol::pass {

struct CompareBuilds {
  static constexpr const char* name = "compare-builds";
  void fields(auto& /*visit*/) {}
};

}  // namespace gpuharness::protocol::pass

#pragma once

namespace gpuharness::protocol::pass {

struct TraceValue {
  static constexpr const char* name = "trace-value";
  void fields(auto& /*visit*/) {}
};

}  // namespace gpuharness::protocol::pass

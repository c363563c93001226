// The rule `default-stream`: kernels run both on the legacy default stream and on other streams.

#include "tool/analysis/rule_check.hpp"

namespace gpuharness::analysis {
namespace {

Findings find_default_stream_use(const journal::Scope& scope, const journal::Names& names) {
  const journal::DeviceWork* first_on_legacy_stream = nullptr;
  bool uses_other_stream = false;
  for (const auto& work : scope.work) {
    // The CUDA driver, and not the program, chooses the streams inside a graph.
    if (work.kind != journal::WorkKind::kernel || work.graph != 0) continue;
    if (!names.labels.contains({journal::Labelled::legacy_stream, work.stream})) {
      uses_other_stream = true;
    } else if (first_on_legacy_stream == nullptr) {
      first_on_legacy_stream = &work;
    }
  }
  if (first_on_legacy_stream == nullptr || !uses_other_stream) return {};
  return {finding_at(*first_on_legacy_stream, scope, names, "default-stream",
                     "a kernel runs on the legacy default stream beside other streams, which "
                     "either wait for it or race with it; pass it a stream")};
}

const RegisterCheck default_stream_check({.order = 70,
                                          .rules = {"default-stream"},
                                          .find = find_default_stream_use});

}  // namespace
}  // namespace gpuharness::analysis

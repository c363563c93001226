#pragma once

#include <string_view>
#include <vector>

#include "common/debuginfo/type.hpp"
#include "harness/intercept/calls.hpp"

namespace gpuharness::debughooks {

struct Argument {
  std::string_view name;  ///< It is empty if it is not known.
  /// It comes from host debug information, or else from the kernel's signature, and is never null.
  /// Its size is that of `bytes`.
  const debuginfo::Type* type;
  std::string_view bytes;
  bool has_debug_type = false;
};

/// The arguments of a launch that is passing through the chain on this thread. Their names and
/// types are looked up once for each kernel, and stay valid until the process ends. No driver call
/// fails meanwhile, unless nothing tells how many parameters an `extern "C"` kernel has.
std::vector<Argument> typed_arguments(const intercept::LaunchCall& call);

}  // namespace gpuharness::debughooks

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/debuginfo/host_stubs.hpp"

namespace gpuharness::debuginfo {

/// Finds out the parameters of kernels from the files of this process's program and libraries, and
/// from the sources that those name. It owns the types that it returns. It is not thread-safe.
class LoadedKernels {
 public:
  LoadedKernels();
  ~LoadedKernels();

  /// Call it while this thread is launching the kernel, because the call stack may be needed. Types
  /// need host debug information. Names need that or line information, and mostly the source too.
  /// There is no result if neither is known.
  std::optional<std::vector<Parameter>> parameters(const std::string& symbol);

 private:
  struct Object;

  void add_new_objects();
  std::optional<KernelDeclaration> find_stub(const std::string& symbol);
  std::optional<KernelDeclaration> find_in_cubins(const std::string& symbol) const;

  std::vector<std::unique_ptr<Object>> objects_;
};

}  // namespace gpuharness::debuginfo

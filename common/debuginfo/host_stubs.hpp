#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/debuginfo/dwarf_types.hpp"

namespace gpuharness::debuginfo {

struct Parameter {
  std::string name;            ///< It is empty if it is not known.
  const Type* type = nullptr;  ///< It is null if it is not known.
};

struct KernelDeclaration {
  std::vector<Parameter> parameters;  ///< There are none at the debug level -g1.
  std::string file;
  std::uint32_t line = 0;
};

/// Finds kernels in the host debug information of one program or library. For each kernel nvcc
/// generates a host function with the same parameters, the *stub*, which calls a function named
/// `__device_stub__...`, the *launcher*. Only a template's stub keeps the names of its parameters.
///
/// Only the units that hold a wanted stub are read. The image must outlive this object, which owns
/// the types that it returns.
class HostStubs {
 public:
  explicit HostStubs(const ElfFile& file);
  HostStubs(const HostStubs&) = delete;
  HostStubs& operator=(const HostStubs&) = delete;
  ~HostStubs();

  /// Finds the stub by the kernel's symbol. That fails for a kernel that takes an extended lambda,
  /// whose type has another name on the host, and for static kernels that share their name.
  std::optional<KernelDeclaration> find_by_symbol(std::string_view symbol);

  /// Finds the stub whose launcher holds the code at `address`, as the linker gave it.
  std::optional<KernelDeclaration> find_by_launcher(std::uint64_t address);

 private:
  class OpenUnit;
  struct UnitRange {
    std::uint64_t end;
    std::uint64_t unit_offset;
  };

  OpenUnit* unit_at(std::uint64_t address);

  dwarf::Sections sections_;
  std::vector<ElfFile::Symbol> functions_;
  std::optional<std::map<std::uint64_t, UnitRange>> unit_ranges_;  ///< By their first addresses.
  std::map<std::uint64_t, std::unique_ptr<OpenUnit>> open_units_;
};

}  // namespace gpuharness::debuginfo

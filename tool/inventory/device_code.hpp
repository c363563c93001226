#pragma once

#include <functional>
#include <set>

#include "common/debuginfo/cubin.hpp"
#include "tool/results/catalogue.hpp"

/// The device code of a run's programs and libraries, which is read from their files. Only that
/// shows the kernels that never ran.
namespace gpuharness::inventory {

/// The device code of one source file.
struct Module {
  const debuginfo::Cubin& cubin;  ///< It has no functions if there is only PTX.
  os::Strings kernels_in_ptx;     ///< Their symbols, in that case.
  unsigned architecture = 0;
};

/// The library for launches from the device links dozens of kernels of its own into a program.
inline bool is_device_runtimes(std::string_view symbol) {
  return symbol.find("16memcpy_3d_deviceI") != symbol.npos ||
         symbol.find("16memset_3d_deviceI") != symbol.npos;
}

/// The paths of the programs of a run, and of their libraries that hold device code.
std::set<std::string> binaries_of(const results::Catalogue& catalogue);

/// Visits each module of a program or library, as it was built for `architecture` if it was. Throws
/// std::runtime_error, whose text completes "cannot read FILE: ".
void for_each_module(const std::string& binary, unsigned architecture,
                     const std::function<void(const Module&)>& visit);

}  // namespace gpuharness::inventory

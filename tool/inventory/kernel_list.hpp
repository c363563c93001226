#pragma once

#include <map>
#include <set>

#include "tool/results/catalogue.hpp"

namespace gpuharness::inventory {

struct KernelUse {
  /// Direct launches, and runs in graphs where those were recorded.
  std::uint64_t launches = 0;
  std::set<std::string> cases;  ///< Their titles. There are none if no case launched the kernel.
};

/// Every kernel that a run has launched, or that its programs and libraries hold.
struct KernelList {
  std::map<std::string, KernelUse> kernels;  ///< By their demangled names.
  os::Strings warnings;
  bool lacks_a_binary = false;  ///< A program or a library could not be read.
};

/// Throws std::runtime_error if an attempt's line counts cannot be read.
KernelList kernel_list_of(const results::Catalogue& catalogue);

}  // namespace gpuharness::inventory

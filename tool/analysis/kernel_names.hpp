#pragma once

#include <string>
#include <unordered_map>

#include "common/os/text.hpp"

/// Short names for kernels, whose demangled names may run to many kilobytes.
namespace gpuharness::analysis {

/// Gives six hexadecimal digits, such as "3fa9c1", that stand for a kernel's name. They do not
/// depend on the build folder, the GPU architectures, or the version in Thrust's and CUB's
/// namespaces. Users keep ids in scripts, so the way of computing them must not change.
std::string kernel_id(const std::string& demangled);

/// Gives "cub::DeviceScanKernel" for any instantiation of that template, in any build.
std::string template_name(const std::string& demangled);

/// Labels the kernels of one case or table so that a reader can tell them apart.
class KernelLabels {
 public:
  /// The names may repeat, and may include placeholders such as "(graph launch)".
  explicit KernelLabels(os::Strings demangled_names = {});

  /// Gives "triple" or "stats::triple" for a plain name that no other kernel has. Any other label
  /// ends with the kernel's id, as in "DeviceScanKernel<..., float, ...> #3fa9c1". A name that the
  /// constructor was not given is labelled as if it had no siblings.
  std::string of(const std::string& demangled) const;

  /// Gives the whole name, as in "triple(int*)", if it is short and is not a template's. Otherwise
  /// it gives the label. This suits a line that ends with the kernel or is about it alone.
  std::string signature_or_label(const std::string& demangled) const;

 private:
  std::unordered_map<std::string, std::string> labels_;
};

}  // namespace gpuharness::analysis

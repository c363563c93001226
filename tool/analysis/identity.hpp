#pragma once

#include <compare>
#include <string>

#include "common/os/text.hpp"

/// What makes two cases, or two kernels, the same one across attempts, runs and baselines.
namespace gpuharness::analysis {

/// What distinguishes cases whose name and whose program's file name are the same.
struct Variant {
  std::string folder;     ///< The folder of the program.
  os::Strings arguments;  ///< The program's own arguments, without the flags of its framework.

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm on defaulted comparisons.
  std::strong_ordering operator<=>(const Variant&) const = default;
};

/// A result gives its case's id with the variant as it was recorded. Reports and baselines shorten
/// the variant, as variants.hpp describes.
struct CaseId {
  std::string program;  ///< The program's file name.
  std::string name;
  Variant variant;
  /// The GPU model. It is set only in a comparison, and only if the case ran on several models.
  std::string gpu;

  /// The variant and the GPU model, as in "fp16, NVIDIA H100". It is empty for most cases.
  std::string label() const;

  /// The name, followed by the label in brackets if there is one.
  std::string title() const;

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm on defaulted comparisons.
  std::strong_ordering operator<=>(const CaseId&) const = default;
};

struct KernelId {
  /// The demangled name. Kernels in the anonymous namespaces of different files may share one.
  std::string name;

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm on defaulted comparisons.
  std::strong_ordering operator<=>(const KernelId&) const = default;
};

}  // namespace gpuharness::analysis

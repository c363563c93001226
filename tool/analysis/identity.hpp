#pragma once

#include <compare>
#include <string>

/// What makes two cases, or two kernels, the same one across attempts, runs and baselines.
namespace gpuharness::analysis {

struct CaseId {
  /// The program's file name without its folder, so that runs in different build trees compare.
  std::string program;
  std::string name;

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

#pragma once

#include <span>

#include "tool/analysis/change.hpp"
#include "tool/analysis/line_profile.hpp"
#include "tool/analysis/measures.hpp"

/// Compares the work that kernels do, by their line counts. Unlike times, those repeat exactly
/// unless a kernel's path depends on timing.
namespace gpuharness::analysis {

struct WorkFigure {
  std::uint64_t journal::Counts::*count;
  DiffPolicy policy;
};

std::span<const WorkFigure> work_figures();

using WorkByKernel = std::map<KernelId, KernelWork>;

/// The work of one attempt, or of one of a benchmark's `iterations`.
WorkByKernel work_of(const LineProfile& profile, std::uint64_t iterations);

/// Gives the ranges that several attempts lead one to expect. The lines are those of the first.
WorkByKernel merge_attempts(const std::vector<WorkByKernel>& attempts);

/// Gives a change for each figure that differs by more than noise. None has its kernel set.
std::vector<Change> compare_work(const KernelWork& base, const KernelWork& next);

}  // namespace gpuharness::analysis

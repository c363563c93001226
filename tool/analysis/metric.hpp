#pragma once

/// What the tables of kernel metrics and of a case's totals have in common. A metric is a named
/// whole number, such as a kernel's registers or a case's copied bytes.
namespace gpuharness::analysis {

enum class Unit { count, nanoseconds, bytes };

/// How the values of a metric for several cases or iterations give one value.
enum class Aggregate {
  none,     ///< They give none, as with a median.
  sum,      ///< They add up, so a benchmark's value is compared and shown for one iteration.
  largest,  ///< The largest counts, and the number of iterations does not matter.
};

/// How `gpuharness diff` and baselines treat a metric. More of it is worse.
struct DiffPolicy {
  const char* baseline_key = nullptr;
  /// The words that follow the size of a change, as in "2 more registers" or "8 B more copied".
  const char* noun = nullptr;
  /// Replaces `noun` for a count that changed by one.
  const char* singular = noun;
  /// Stands between the noun and the name of a kernel.
  const char* preposition = "in";
  /// Whether the metric depends on the machine code, which differs between GPU models.
  bool same_gpu_only = false;
  /// Whether GPUHARNESS_DETAIL=launches, which has no device records, still measures the metric.
  bool known_from_launches = false;
};

}  // namespace gpuharness::analysis

#include "listeners/benchmark/benchmark_names.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace gpuharness::listeners {
namespace {

os::Strings arguments_of(const gpuharness_benchmark_run& run) {
  os::Strings texts;
  for (const auto value : std::span(run.arguments, run.argument_count))
    texts.push_back(std::to_string(value));
  return texts;
}

/// A listed name is the function, the arguments, and options such as "threads:4" or "real_time",
/// with slashes between them. An argument may have a label before a colon, as an option does.
bool name_fits_run(const std::string& name, const gpuharness_benchmark_run& run) {
  const std::string function = run.function;
  if (!function.empty() && name != function && !name.starts_with(function + "/")) return false;
  os::Strings arguments;
  std::string threads = "1";
  for (const auto& piece : os::split(
           name.substr(function.empty() ? std::min(name.find('/'), name.size()) : function.size()),
           "/")) {
    const std::string label = piece.substr(0, piece.rfind(':'));
    const std::string value = piece.substr(piece.rfind(':') + 1);
    if (label == "threads" && std::ssize(arguments) >= run.argument_count) {
      threads = value;
    } else if (label == "iterations" && std::ssize(arguments) >= run.argument_count) {
      if (value != std::to_string(run.iterations)) return false;
    } else if (std::ssize(arguments) < run.argument_count ||
               (label == piece && !piece.ends_with("_time"))) {
      arguments.push_back(value);
    }
  }
  return arguments == arguments_of(run) && threads == std::to_string(run.threads);
}

std::optional<std::uint64_t> repetitions_in(const std::string& name) {
  constexpr std::string_view label = "repeats:";
  for (const auto& piece : os::split(name, "/")) {
    if (piece.starts_with(label)) return os::to_unsigned(piece.substr(label.size()));
  }
  return std::nullopt;
}

std::string compose_name(const gpuharness_benchmark_run& run) {
  os::Strings pieces = arguments_of(run);
  pieces.insert(pieces.begin(), *run.function != '\0' ? run.function : "(unnamed benchmark)");
  if (run.threads > 1) pieces.push_back("threads:" + std::to_string(run.threads));
  return os::join(pieces, "/");
}

}  // namespace

/// Two benchmarks may differ only in how they are timed, and then both fit a run. The number of
/// iterations tells them apart: it rises while the library calibrates, and then stays level for the
/// repetitions. Any other run must belong to the next benchmark.
bool BenchmarkNames::may_continue_current(long long iterations, bool same_run) const {
  if (iterations != last_iterations_) return iterations > last_iterations_ && equal_runs_ < 2;
  const auto repetitions =
      listed_.empty() ? 1 : repetitions_in(listed_[cursor_]).value_or(repetitions_);
  return same_run || equal_runs_ < repetitions;
}

std::string BenchmarkNames::identify(const gpuharness_benchmark_run& run, bool same_run) {
  if (*run.name != '\0' && std::string_view(run.name).starts_with(run.function)) return run.name;
  const bool continues = may_continue_current(run.iterations, same_run);
  const bool is_level = std::exchange(last_iterations_, run.iterations) == run.iterations;
  const std::size_t first = continues ? cursor_ : cursor_ + 1;
  for (std::size_t step = 0; step < listed_.size(); ++step) {
    const auto index = (first + step) % listed_.size();
    if (!name_fits_run(listed_[index], run)) continue;
    const bool is_repetition = continues && is_level && step == 0;
    if (!is_repetition) equal_runs_ = 1;
    if (is_repetition && !same_run) ++equal_runs_;
    cursor_ = index;
    return listed_[index];
  }
  return compose_name(run);
}

}  // namespace gpuharness::listeners

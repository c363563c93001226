#include "listeners/benchmark/benchmark_names.hpp"

#include <algorithm>
#include <span>

namespace gpuharness::listeners {
namespace {

os::Strings arguments_of(const detail::BenchmarkRun& run) {
  os::Strings texts;
  for (const auto value : std::span(run.arguments, run.argument_count))
    texts.push_back(std::to_string(value));
  return texts;
}

bool fits(const std::string& name, const detail::BenchmarkRun& run) {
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

std::string composed(const detail::BenchmarkRun& run) {
  os::Strings pieces = arguments_of(run);
  pieces.insert(pieces.begin(), *run.function != '\0' ? run.function : "(unnamed benchmark)");
  if (run.threads > 1) pieces.push_back("threads:" + std::to_string(run.threads));
  return os::join(pieces, "/");
}

}  // namespace

std::string BenchmarkNames::identify(const detail::BenchmarkRun& run, bool same_run) {
  if (*run.name != '\0' && std::string_view(run.name).starts_with(run.function)) return run.name;
  // Some differ only in how they are timed. Calibration counts upwards and repetitions stay level,
  // so any other run belongs to the next of those.
  const bool level = run.iterations == last_iterations_;
  const auto repetitions =
      listed_.empty() ? 1 : repetitions_in(listed_[cursor_]).value_or(repetitions_);
  const bool stays = level ? same_run || equal_runs_ < repetitions
                           : run.iterations > last_iterations_ && equal_runs_ < 2;
  last_iterations_ = run.iterations;
  for (std::size_t step = 0; step < listed_.size(); ++step) {
    const auto index = (cursor_ + step + (stays ? 0 : 1)) % listed_.size();
    if (!fits(listed_[index], run)) continue;
    equal_runs_ = stays && level && step == 0 ? equal_runs_ + (same_run ? 0 : 1) : 1;
    return listed_[cursor_ = index];
  }
  return composed(run);
}

}  // namespace gpuharness::listeners

// The driver of Google Benchmark.

#include <algorithm>

#include "tool/frameworks/benchmark_filter.hpp"
#include "tool/frameworks/driver.hpp"
#include "tool/frameworks/google_flags.hpp"

namespace gpuharness::frameworks {
namespace {

/// The report file is redirected and not dropped, because a program with a file reporter of its own
/// refuses to run without the flag. Returns whether there was a report file.
bool discard_report_file(os::Strings& arguments) {
  const auto names_file = [](const auto& word) {
    return protocol::flag_name(word) == "benchmark_out";
  };
  if (!os::env("BENCHMARK_OUT") && std::none_of(arguments.begin(), arguments.end(), names_file)) {
    return false;
  }
  google_flags::set(arguments, "benchmark_out", "/dev/null");
  return true;
}

/// Whether the arguments fix the number of iterations, as --benchmark_min_time=10x does.
bool fixes_iterations(const os::Strings& arguments) {
  return std::any_of(arguments.begin(), arguments.end(), [](const auto& word) {
    return protocol::flag_name(word) == "benchmark_min_time" && word.ends_with('x');
  });
}

/// std::regex takes 100,000 states at most, and Linux an argument of 128 KiB.
constexpr std::size_t longest_benchmark_filter = 30'000;

class BenchmarkDriver : public Driver, public TwoPassCommands {
 public:
  std::string_view name() const override { return protocol::framework::benchmark; }
  const TwoPassCommands* two_pass_commands() const override { return this; }
  const char* filter_variable() const override { return "BENCHMARK_FILTER"; }

  protocol::Invocation alone(protocol::Invocation original,
                             const protocol::CaseRef& target) const override {
    if (discard_report_file(original.arguments)) {
      google_flags::drop_variable(original.environment, "benchmark_out");
    }
    original.arguments = with_cases(std::move(original.arguments), {target.name});
    return original;
  }

  os::Strings for_replay(os::Strings arguments) const override {
    return for_capture_pass(std::move(arguments), /*keep_repetitions=*/false);
  }

  os::Strings for_listing(os::Strings arguments) const override {
    discard_report_file(arguments);
    // A minimum time without a unit makes newer versions print a warning into the list.
    google_flags::drop(arguments, "benchmark_min_time");
    google_flags::set(arguments, "benchmark_list_tests", "true");
    google_flags::set(arguments, "benchmark_format", "console");
    return arguments;
  }

  os::Strings for_capture_pass(os::Strings arguments, bool keep_repetitions) const override {
    discard_report_file(arguments);
    // The time has no unit, because Google Benchmark 1.7 accepts none.
    if (!fixes_iterations(arguments)) google_flags::set(arguments, "benchmark_min_time", "0.05");
    if (!keep_repetitions) google_flags::set(arguments, "benchmark_repetitions", "1");
    google_flags::set(arguments, "benchmark_enable_random_interleaving", "false");
    return arguments;
  }

  os::Strings with_cases(os::Strings arguments, const os::Strings& names) const override {
    google_flags::set(arguments, "benchmark_filter", filter_listing(names));
    return arguments;
  }

  os::Strings with_all_cases(os::Strings arguments) const override {
    google_flags::set(arguments, "benchmark_filter", ".");
    return arguments;
  }

  std::optional<os::Strings> with_cases_among(os::Strings arguments, const os::Strings& names,
                                              const os::Strings& all) const override {
    const std::string filter = all.empty() ? filter_listing(names) : filter_among(names, all);
    if (filter.size() > longest_benchmark_filter) return std::nullopt;
    google_flags::set(arguments, "benchmark_filter", filter);
    return arguments;
  }

  bool first_row_fixes_columns(const os::Strings& arguments) const override {
    return os::env("BENCHMARK_FORMAT") == "csv" || os::env("BENCHMARK_OUT_FORMAT") == "csv" ||
           std::any_of(arguments.begin(), arguments.end(),
                       [](const auto& word) { return word.ends_with("_format=csv"); });
  }
};

}  // namespace

const Driver& benchmark_driver() {
  static const BenchmarkDriver driver;
  return driver;
}

}  // namespace gpuharness::frameworks

// The driver of GoogleTest.

#include <algorithm>

#include "tool/frameworks/driver.hpp"
#include "tool/frameworks/google_flags.hpp"

namespace gpuharness::frameworks {
namespace {

/// A filter has no escapes, so each character that is special in it becomes the wildcard '?'.
std::string gtest_filter_for(std::string name) {
  const auto is_special = [](char c) { return c == ':' || c == '-' || c == '*'; };
  std::replace_if(name.begin(), name.end(), is_special, '?');
  return name;
}

bool is_flag_file(const std::string& word) {
  const std::string name = protocol::flag_name(word);
  return name == "gtest_flagfile" || name == "flagfile";
}

/// GoogleTest reads a flag file where it stands among the arguments, so a later argument wins.
void override_flag_file(protocol::Invocation& invocation, const char* flag, const char* value) {
  if (std::any_of(invocation.arguments.begin(), invocation.arguments.end(), is_flag_file)) {
    google_flags::set(invocation, flag, value);
  }
}

void turn_off_gtest_reports(protocol::Invocation& invocation) {
  for (const auto* flag : {"gtest_output", "gtest_stream_result_to"}) {
    google_flags::drop(invocation, flag);
    override_flag_file(invocation, flag, "");
  }
}

class GtestDriver : public Driver {
 public:
  std::string_view name() const override { return protocol::framework::gtest; }
  bool can_check_leaks() const override { return true; }

  protocol::Invocation alone(protocol::Invocation original,
                             const protocol::CaseRef& target) const override {
    turn_off_gtest_reports(original);
    for (const auto* flag :
         {"gtest_repeat", "gtest_shuffle", "gtest_shard_index", "gtest_total_shards"}) {
      google_flags::drop(original, flag);
    }
    override_flag_file(original, "gtest_repeat", "1");
    const std::string filter = gtest_filter_for(target.name);
    // A wildcard may match other cases too, so the adapter is given the exact name as well.
    if (filter.find('?') != std::string::npos) {
      original.environment["GPUHARNESS_CASE"] = target.name;
    }
    google_flags::set(original, "gtest_filter", filter);
    if (target.seed != 0) {
      google_flags::set(original, "gtest_random_seed", std::to_string(target.seed));
    }
    return original;
  }

  protocol::Invocation in_original_order(protocol::Invocation original,
                                         const protocol::CaseRef& target) const override {
    turn_off_gtest_reports(original);
    google_flags::set(original, "gtest_repeat", std::to_string(target.iteration + 1));
    google_flags::set(original, "gtest_random_seed", std::to_string(target.first_seed));
    return original;
  }

  os::Strings for_resume(os::Strings arguments, std::uint32_t seed) const override {
    if (seed != 0) google_flags::set(arguments, "gtest_random_seed", std::to_string(seed));
    return arguments;
  }

  bool may_write_report(const os::Strings& arguments) const override {
    const auto asks_for_it = [](const std::string& word) {
      return protocol::flag_name(word) == "gtest_output" || is_flag_file(word);
    };
    return std::ranges::any_of(arguments, asks_for_it) || os::env("GTEST_OUTPUT") ||
           os::env("XML_OUTPUT_FILE");
  }

  os::Strings without_seed(os::Strings arguments) const override {
    for (const auto* flag : {"gtest_random_seed", "gtest_shard_index", "gtest_total_shards"})
      google_flags::drop(arguments, flag);
    return arguments;
  }

  os::Strings cases_of_batch(const os::Strings& arguments) const override {
    std::string filter;
    for (const std::string& argument : arguments) {
      if (protocol::flag_name(argument) == "gtest_filter")
        filter = argument.substr(argument.find('=') + 1);
    }
    const bool is_a_list_of_names = filter.find_first_of("*?-") == std::string::npos;
    return is_a_list_of_names ? os::split(filter, ":") : os::Strings{};
  }

  os::Strings without_batch(os::Strings arguments, const std::string& case_name) const override {
    google_flags::drop(arguments, "gtest_filter");
    if (!case_name.empty()) google_flags::set(arguments, "gtest_filter", case_name);
    return arguments;
  }

  const char* filter_variable() const override { return "GTEST_FILTER"; }

  bool is_steered_by(const std::string& variable) const override {
    // The last three are set by Bazel, and GoogleTest obeys them.
    return variable.starts_with("GTEST_") || variable == "XML_OUTPUT_FILE" ||
           variable == "TEST_PREMATURE_EXIT_FILE" || variable == "TESTBRIDGE_TEST_ONLY";
  }

  std::string closing_line(const std::string& case_name, bool failed,
                           std::uint64_t milliseconds) const override {
    const char* label = failed ? "[  FAILED  ] " : "[       OK ] ";
    return label + os::printable(case_name) + " (" + std::to_string(milliseconds) + " ms)\n";
  }
};

}  // namespace

const Driver& gtest_driver() {
  static const GtestDriver driver;
  return driver;
}

}  // namespace gpuharness::frameworks

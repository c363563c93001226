// The driver of Catch2 3.

#include <algorithm>

#include "tool/frameworks/driver.hpp"

namespace gpuharness::frameworks {
namespace {

constexpr std::string_view catch2_seed_option = "--rng-seed=";

/// An option's value is the next word, or follows a space, a colon or an equals sign.
void drop_catch2_options(os::Strings& arguments, const os::Strings& options) {
  os::Strings kept;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const std::size_t value = word.find_first_of(" :=");
    if (std::ranges::count(options, word.substr(0, value)) == 0) {
      kept.push_back(word);
    } else if (value == std::string::npos) {
      ++i;
    }
  }
  arguments = std::move(kept);
}

class Catch2Driver : public Driver {
 public:
  std::string_view name() const override { return protocol::framework::catch2; }

  protocol::Invocation alone(protocol::Invocation original,
                             const protocol::CaseRef& target) const override {
    drop_catch2_options(original.arguments, {"--shard-count", "--shard-index"});
    return Driver::alone(in_original_order(std::move(original), target), target);
  }

  protocol::Invocation in_original_order(protocol::Invocation original,
                                         const protocol::CaseRef& target) const override {
    drop_catch2_options(original.arguments, {"-r", "--reporter", "-o", "--out"});
    original.arguments = for_resume(std::move(original.arguments), target.seed);
    return original;
  }

  /// The seed decides the order of the cases, and the values of random generators.
  os::Strings for_resume(os::Strings arguments, std::uint32_t seed) const override {
    drop_catch2_options(arguments, {"--rng-seed"});
    arguments.push_back(std::string(catch2_seed_option) + std::to_string(seed));
    return arguments;
  }

  os::Strings without_seed(os::Strings arguments) const override {
    drop_catch2_options(arguments, {"--rng-seed"});
    return arguments;
  }

  bool may_write_report(const os::Strings& arguments) const override {
    os::Strings others = arguments;
    drop_catch2_options(others, {"-r", "--reporter", "-o", "--out"});
    return others != arguments || os::env("XML_OUTPUT_FILE");
  }

  /// Bazel sets these, and Catch2 obeys them.
  bool is_steered_by(const std::string& variable) const override {
    return variable == "BAZEL_TEST" || variable.starts_with("TEST_SHARD_") ||
           variable == "TEST_TOTAL_SHARDS" || variable == "TEST_RANDOM_SEED";
  }

  /// Before release 3.7 the code was the number of failed assertions.
  bool is_failure_code(int /*code*/) const override { return true; }
  bool is_skip_code(int code) const override { return code == 4; }
  /// Catch2 has added a case to the totals for its exit code before the case gets its verdict.
  bool exit_code_shows_verdicts() const override { return false; }
  bool may_print_report() const override { return true; }
};

}  // namespace

const Driver& catch2_driver() {
  static const Catch2Driver driver;
  return driver;
}

}  // namespace gpuharness::frameworks

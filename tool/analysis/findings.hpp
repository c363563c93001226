#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/journal/scope.hpp"
#include "common/os/text.hpp"

/// Checks the records of a case against the rules. Each rule's check is in the folder rules/.
namespace gpuharness::analysis {

/// The report of one broken rule: a fact about a case, with a place and a remedy. A member that is
/// empty or zero does not apply.
struct Finding {
  std::string rule;
  std::string message;
  std::string kernel;
  std::uint64_t bytes = 0;
  std::string file;
  std::uint32_t line = 0;
  std::uint64_t launch = 0;
  /// Whether a replay has borne the finding out. It is empty for a rule that needs no replay.
  std::optional<bool> confirmed;
  /// The index in its allocation of the element that the finding is about.
  std::optional<std::uint64_t> element;
  std::string block;  ///< Such as "(4,0,0)". It is set only together with `thread`.
  std::string thread;
  /// How many bytes into the kernel's code the store at `file` and `line` is.
  std::optional<std::uint64_t> code_offset;
  os::Strings details;  ///< Further lines, to be shown below the message.
  /// Identifies the CUDA call whose stack gives `file` and `line`. It is not stored.
  std::uint32_t correlation = 0;

  /// Gives "FILE:LINE", or nothing.
  std::string place() const { return line == 0 ? "" : file + ":" + std::to_string(line); }
};

using Findings = std::vector<Finding>;

/// Whether a finding says where a rejected value came from. Its line is then in device code.
bool explains_wrong_result(const Finding& finding);

/// Whether a finding says where a failed case's wrong result came from, or is an error that a
/// replay has traced. Reports put it first.
bool is_explanation(const Finding& finding);

/// Whether the case reached its end without a device fault and was not skipped. The rules judge no
/// other case, because its records stop halfway.
bool ran_to_its_end(const journal::Scope& scope);

/// Applies every rule but `leak`, problems and advice alike.
Findings apply_rules(const journal::Scope& scope, const journal::Names& names);

}  // namespace gpuharness::analysis

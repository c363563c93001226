#pragma once

#include <string>

#include "common/os/text.hpp"

/// Keeps passwords and tokens on a command line out of artifacts. An Invocation in memory has the
/// real arguments, so that replays work. They pass through here on their way into a name or a file.
/// docs/settings.md lists the forms that are recognised.
namespace gpuharness::protocol {

/// The text that stands in place of a secret.
constexpr std::string_view withheld_mark = "<withheld>";

/// Replaces each secret with `withheld_mark`, and leaves everything else as it is.
os::Strings without_secrets(os::Strings arguments);

/// Replaces the secrets of `arguments` wherever they occur in `text`, such as a tool's output.
std::string without_secrets_of(const os::Strings& arguments, std::string text);

/// Names the case of a program that has no adapter, after its command line.
std::string program_case_name(const std::string& program, const os::Strings& arguments);

/// Release 0.1.0 stored such names with their secrets. This gives the name that the case has now,
/// and returns the name of any other case as it is.
std::string case_name_without_secrets(const std::string& program_file, const std::string& name);

/// Throws std::runtime_error, which says what to do, if a stored command line lacks a secret.
void require_no_withheld(const os::Strings& arguments);

}  // namespace gpuharness::protocol

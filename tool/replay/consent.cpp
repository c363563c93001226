#include "tool/replay/consent.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "tool/frameworks/invocations.hpp"
#include "tool/replay/attached_program.hpp"
#include "tool/results/capsule_file.hpp"
#include "tool/results/folder_stamp.hpp"

namespace gpuharness::replay {
namespace {

bool lies_below(const os::Path& path, const os::Path& folder) {
  std::error_code error;
  return !results::path_within(canonical(path, error), canonical(folder, error)).empty();
}

/// Whether the user's own run made the result, in the folder where it still is.
bool is_users_own(const results::Attempt& attempt, const os::Path& own_root) {
  struct stat file {};
  if (lstat(attempt.result_file().c_str(), &file) != 0 || file.st_uid != geteuid()) return false;
  const results::Result& result = attempt.result;
  if (!result.folder_stamp.empty()) return result.folder_stamp == results::stamp_of(attempt.folder);
  // A result has no stamp if release 0.1.0 wrote it, or if it was recovered from a journal.
  return lies_below(attempt.folder, own_root) &&
         result.origin.host == settings::this_origin({}).host;
}

/// The recorded variables that might make even a trusted program load or write other files. One
/// that the user's environment has already changes nothing.
os::Strings doubtful_variables(const protocol::Invocation& invocation) {
  os::Strings names;
  for (const auto& [name, value] : invocation.environment) {
    if (!protocol::is_harmless_variable(name) && os::env(name) != value) names.push_back(name);
  }
  return names;
}

void replace_missing_working_folder(protocol::Invocation& invocation) {
  std::error_code error;
  if (std::filesystem::is_directory(invocation.directory, error)) return;
  os::say(STDOUT_FILENO, "the working folder " + os::printable(invocation.directory) +
                             " is not on this machine, so the replay uses the current folder");
  invocation.directory = std::filesystem::current_path();
}

void say_if_checkout_is_missing(const results::Result& result, const Relocation& relocation) {
  const std::string& recorded = result.build.source;
  std::error_code error;
  if (recorded.empty() || !relocation.checkout.source.empty() ||
      std::filesystem::exists(recorded, error))
    return;
  os::say(STDOUT_FILENO, "no checkout was found in place of " + os::printable(recorded) +
                             ", so paths into it stay as they are; run this inside yours");
}

bool user_says_yes(const std::string& question) {
  os::write_all(STDERR_FILENO, "[gpuharness] " + os::printable(question) + " [y/N] ");
  std::array<char, 64> line{};
  const ssize_t length = std::max<ssize_t>(read(STDIN_FILENO, line.data(), line.size()), 0);
  const std::string answer = os::lower(os::trim({line.data(), static_cast<std::size_t>(length)}));
  return answer == "y" || answer == "yes";
}

}  // namespace

std::string why_confirmation_is_needed(const results::Attempt& attempt, const Consent& consent) {
  if (consent.given || is_users_own(attempt, consent.own_root)) return {};
  const protocol::Invocation& invocation = attempt.result.invocation;
  const os::Path program = invocation.program;
  // A relative path would mean another file in the recorded working folder than it does here.
  const bool is_trusted =
      program.is_absolute() && (program == consent.named.program || is_attached_program(program));
  if (!is_trusted) return os::shell_quote(invocation.program) + " is not an attached test program";
  const os::Strings variables = doubtful_variables(invocation);
  return variables.empty() ? "" : os::printable("it sets " + os::join(variables, ", "));
}

ConfirmedReplay show_and_confirm(results::Attempt& attempt, const Consent& consent) {
  results::Result& result = attempt.result;
  const Relocation relocation = relocate(result, consent.named, std::filesystem::current_path());
  if (!os::find_program(result.invocation.program)) {
    const os::Path capsule = attempt.folder / results::saved_capsule_name;
    throw std::runtime_error("the test program " + os::printable(result.invocation.program) +
                             " is not on this machine, or in a build tree near this folder; name "
                             "the tree with --build, or name your copy of it with --program" +
                             (results::is_capsule_file(capsule)
                                  ? "\nthe capsule " + capsule.string() + " needs neither"
                                  : ""));
  }
  say_if_checkout_is_missing(result, relocation);
  replace_missing_working_folder(result.invocation);
  const bool is_own = is_users_own(attempt, consent.own_root);
  // The numbers of another machine's GPUs mean nothing here.
  if (!is_own && result.origin.host != settings::this_origin({}).host)
    result.invocation.environment.erase("CUDA_VISIBLE_DEVICES");
  // The folders of the libraries come from the user's own program, and so raise no doubt.
  const std::string doubt = why_confirmation_is_needed(attempt, consent);
  follow_moved_libraries(result.invocation, relocation.moved);
  // The line has no margin, so that it can be copied into a shell.
  const std::string command =
      os::printable(frameworks::shell_command(frameworks::alone(result.invocation, result.ref)));
  os::write_all(STDOUT_FILENO, command + "\n");
  if (result.ref.earlier_cases > 0 && !result.can_run_earlier_cases()) {
    os::say(STDOUT_FILENO,
            "the case passed in a large batch, and can only be replayed alone; if it needs the "
            "cases before it, record it with a BATCH of 100 or less");
  }
  const os::Strings differences = differences_from_recording(
      result,
      surroundings_of(result.invocation.program, relocation, !is_own && !result.gpus.empty()));
  os::say(STDOUT_FILENO, os::join(differences, "\n"));

  ConfirmedReplay confirmed{relocation.moved, !differences.empty()};
  if (doubt.empty()) return confirmed;
  const std::string reason = "this result was not recorded in this folder by you, and " + doubt;
  if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) {
    throw std::runtime_error("the command above was not run: " + reason +
                             ". If you trust the command, add --yes");
  }
  if (isatty(STDOUT_FILENO) == 0) os::write_all(STDERR_FILENO, command + "\n");
  if (!user_says_yes(reason + ". Run the command above?")) {
    throw std::runtime_error("the command was not run");
  }
  return confirmed;
}

}  // namespace gpuharness::replay

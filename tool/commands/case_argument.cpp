// Finds the artifact folder and the stored attempt that a command line refers to.
#include "common/protocol/secrets.hpp"
#include "tool/commands/commands.hpp"
#include "tool/commands/replay_consent.hpp"
#include "tool/results/capsule_file.hpp"
#include "tool/results/recovery.hpp"

namespace gpuharness::commands {

os::Path default_folder() {
  const os::Variables given = settings::gather();
  if (given.contains("GPUHARNESS_DIR")) return settings::parse(given).dir;
  return results::discover_root();
}

bool CaseArgument::is_capsule(bool has_launch_option) const {
  if (!results::is_capsule_file(text)) return false;
  if (has_launch_option || !program.empty() || !build.empty()) {
    throw std::runtime_error(text +
                             " is a capsule, which is one launch and has no program, so "
                             "--launch, --kernel, --program and --build do not apply");
  }
  return true;
}

results::Attempt CaseArgument::find(results::Prefer prefer) const {
  if (results::is_capsule_file(text))
    throw std::runtime_error(text + " is a capsule, which only replay, debug and profile take");
  // The folder is opened only if `text` is a name. A path can be used where there is no default.
  const auto open_root = [this] {
    os::Path root = dir.empty() ? default_folder() : os::Path(dir);
    // A supervisor that was killed leaves a journal, which may hold the very attempt that is
    // wanted.
    results::recover(root);
    return root;
  };
  try {
    return results::find_attempt(text, open_root, prefer);
  } catch (const std::runtime_error&) {
    if (text.ends_with(".capsule")) throw std::runtime_error("there is no file " + text);
    throw;
  }
}

results::Attempt CaseArgument::find_to_replay(results::Prefer prefer) const {
  auto attempt = find(prefer);
  if (attempt.result.is_setup) {
    throw std::runtime_error(attempt.result.ref.name +
                             " is not a case; only cases can be replayed");
  }
  if (!attempt.result.has_command()) {
    throw std::runtime_error(attempt.result.ref.name +
                             " has only CTest's verdict, and no recorded command to replay");
  }
  protocol::require_no_withheld(attempt.result.invocation.arguments);
  return attempt;
}

replay::Consent consent_of(const CaseArgument& which) {
  replay::Consent consent{.given = which.confirmed};
  if (!which.program.empty()) {
    const auto found = os::find_program(which.program);
    if (!found) throw std::runtime_error("--program: " + which.program + " cannot be run");
    consent.named.program = absolute(*found);
  }
  if (!which.build.empty()) {
    std::error_code error;
    consent.named.build_tree = std::filesystem::canonical(which.build, error);
    if (!is_directory(consent.named.build_tree, error))
      throw std::runtime_error("--build: " + which.build + " is not a folder");
  }
  try {
    consent.own_root = default_folder();
  } catch (const std::runtime_error&) {
    consent.own_root.clear();  // A case that is given by its path needs no default folder.
  }
  return consent;
}

}  // namespace gpuharness::commands

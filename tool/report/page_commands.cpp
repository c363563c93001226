#include "tool/report/page_commands.hpp"

#include "common/protocol/secrets.hpp"
#include "tool/frameworks/invocations.hpp"
#include "tool/report/terminal.hpp"
#include "tool/support/path_map.hpp"

namespace gpuharness::report {
namespace {

/// Gives a command for the top of the build tree, or nothing if the case did not run near one.
std::string rerun_from_build_tree(const results::Result& result) {
  const results::Build& build = result.build;
  const os::Path from = result.invocation.directory;
  // The sources keep their place beside the tree only if the tree is inside the checkout.
  const bool is_in_checkout = !results::path_within(build.tree, build.source).empty();
  const os::Path top = is_in_checkout ? build.source : build.tree;
  if (results::path_within(from, top).empty() || result.is_setup) return {};
  const os::Path directory = from.lexically_relative(build.tree);
  support::PathMap relative;
  relative.add(top, top.lexically_relative(from));
  relative.add(build.tree, os::Path(build.tree).lexically_relative(from));
  protocol::Invocation rerun = frameworks::alone(result.invocation, result.ref);
  rerun.directory = directory.native().starts_with('-') ? "." / directory : directory;
  rerun.program = relative.applied_to(rerun.program);
  rerun.arguments = protocol::without_secrets(std::move(rerun.arguments));
  for (std::string& argument : rerun.arguments) argument = relative.applied_to(argument);
  rerun.environment.erase("CUDA_VISIBLE_DEVICES");
  for (auto& [name, value] : rerun.environment) value = relative.applied_to(value);
  return frameworks::shell_command(rerun);
}

}  // namespace

void add_commands(const results::Attempt& attempt, results::Json& details) {
  const os::Path inner = results::path_in_artifact_folder(attempt.folder);
  details["rerun_from_build"] = rerun_from_build_tree(attempt.result);
  results::Json in_place;
  in_place["root"] = attempt.folder.parent_path().parent_path().parent_path().native();
  for (const char* command : {"debug", "triage"}) {
    details[command] = std::string("gpuharness ") + command + " " + os::shell_quote(inner.native());
    in_place[command] = command_for(command, attempt);
  }
  details["in_place"] = std::move(in_place);
}

}  // namespace gpuharness::report

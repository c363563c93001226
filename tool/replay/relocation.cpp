#include "tool/replay/relocation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "tool/results/store.hpp"
#include "tool/support/probe.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::replay {
namespace {

/// A build tree on this machine that has the recorded program.
struct FoundTree {
  os::Path tree;
  os::Path program;
  os::Path recorded_tree;
};

bool is_on_this_machine(const os::Path& path) {
  std::error_code error;
  return exists(path, error);
}

std::optional<FoundTree> program_in(const os::Path& tree, const results::Result& result) {
  const results::Build& build = result.build;
  const os::Path recorded = os::Path(result.invocation.program).lexically_normal();
  if (!build.program.empty()) {
    const os::Path program = (tree / build.program).lexically_normal();
    if (results::path_within(program, tree).empty() || !os::find_program(program)) return {};
    return FoundTree{tree, program, build.tree};
  }
  // An interpreter has its own place, and only its arguments lie in the tree.
  if (!build.tree.empty() && os::find_program(recorded))
    return FoundTree{tree, recorded, build.tree};
  // Where no tree was recorded, the longest end of the program's path that fits shows its top.
  os::Path top;
  for (const os::Path& step : recorded.parent_path()) {
    top /= step;
    const os::Path program = tree / results::path_within(recorded, top);
    if (top.is_absolute() && os::find_program(program)) return FoundTree{tree, program, top};
  }
  return {};
}

/// Looks upwards, and otherwise two levels down, which finds both build/ and build/release/.
std::vector<os::Path> build_trees_near(const os::Path& here) {
  if (os::Path around = results::build_tree_around(here); !around.empty()) return {around};
  std::vector<os::Path> trees;
  for (const os::Path& child : results::folders_in(here)) {
    const auto folders =
        results::is_build_tree(child) ? std::vector{child} : results::folders_in(child);
    std::copy_if(folders.begin(), folders.end(), std::back_inserter(trees), results::is_build_tree);
  }
  return trees;
}

std::optional<FoundTree> only_tree_near(const os::Path& here, const results::Result& result) {
  std::vector<FoundTree> found;
  for (const os::Path& tree : build_trees_near(here)) {
    if (auto each = program_in(tree, result)) found.push_back(std::move(*each));
  }
  const auto is_other_build = [&](const FoundTree& each) {
    return result.build.id.empty() || results::build_id_of(each.program) != result.build.id;
  };
  if (!std::all_of(found.begin(), found.end(), is_other_build))
    std::erase_if(found, is_other_build);
  if (found.size() <= 1) return found.empty() ? std::nullopt : std::optional(found[0]);
  std::string message = "several build trees have this test program; name one:";
  for (const FoundTree& each : found)
    message += "\n  --build " + os::printable(os::shell_quote(each.tree.string()));
  throw std::runtime_error(message);
}

std::optional<FoundTree> tree_to_use(const results::Result& result, const Whereabouts& named,
                                     const os::Path& here) {
  const protocol::Invocation& recorded = result.invocation;
  if (!named.program.empty()) {
    os::Path tree = named.build_tree;
    if (tree.empty() && !is_on_this_machine(recorded.directory))
      tree = results::build_tree_around(named.program);
    if (tree.empty()) return {};
    return FoundTree{tree, named.program, result.build.tree};
  }
  if (!named.build_tree.empty()) {
    if (auto found = program_in(named.build_tree, result)) return found;
    const std::string name = result.build.program.empty()
                                 ? os::Path(recorded.program).filename().string()
                                 : result.build.program;
    throw std::runtime_error(os::printable(
        fmt::format("--build: {} has no program {}; build it, or name it with --program",
                    named.build_tree.string(), name)));
  }
  const bool has_stayed =
      os::find_program(recorded.program) && is_on_this_machine(recorded.directory);
  if (has_stayed || (os::find_program(recorded.program) && result.build.tree.empty())) return {};
  return only_tree_near(here, result);
}

/// `build` is the user's tree or program, if one replaces the recorded one. A checkout counts only
/// if it has the file that defines the case, since the user may stand in any repository.
results::Build checkout_for(const results::Result& result, const os::Path& build,
                            const os::Path& here) {
  const os::Path recorded = result.build.source;
  if (recorded.empty()) return {};
  if (build.empty() && is_on_this_machine(recorded)) return results::checkout_around(recorded);
  const os::Path case_file =
      results::path_within(os::Path(result.invocation.directory) / result.file, recorded);
  const bool is_telling = !result.file.empty() && !case_file.empty() &&
                          results::path_within(recorded / case_file, result.build.tree).empty();
  const auto fits = [&](const results::Build& checkout) {
    return !checkout.source.empty() &&
           (!is_telling || is_on_this_machine(checkout.source / case_file));
  };
  const os::Path tree = results::build_tree_around(build);
  if (auto own = results::build_of(tree, tree); fits(own)) return own;
  const results::Build around = results::checkout_around(here);
  return fits(around) ? around : results::Build{};
}

os::Strings gpus_of_this_machine() {
  const os::ScratchDir scratch;
  const os::Path probe = support::probe_program();
  const os::Path log = scratch.path() / "log";
  const auto exit = support::run_logged({probe, {probe, "gpus"}}, log, os::Seconds(20));
  if (!exit || !exit->ok()) return {};
  os::Strings names = os::split(os::read_file(log), ",\n");
  for (std::string& name : names) name = os::trim(name);
  return names;
}

std::string models_among(const os::Strings& gpus) {
  const std::set<std::string> models(gpus.begin(), gpus.end());
  return os::join({models.begin(), models.end()}, " and ");
}

}  // namespace

Relocation relocate(results::Result& result, const Whereabouts& named, const os::Path& here) {
  protocol::Invocation& invocation = result.invocation;
  const std::optional<FoundTree> found = tree_to_use(result, named, here);
  os::Path program = found ? found->program : named.program;
  Relocation relocation{.checkout = checkout_for(result, found ? found->tree : program, here)};
  support::PathMap& moved = relocation.moved;
  if (found) moved.add(found->recorded_tree, found->tree);
  if (found || !is_on_this_machine(result.build.source))
    moved.add(result.build.source, relocation.checkout.source);
  if (program.empty() && !os::find_program(invocation.program)) {
    program = moved.applied_to(invocation.program);
    if (!os::find_program(program)) return {};
  }
  if (!program.empty()) invocation.program = program;
  invocation.directory = moved.applied_to(invocation.directory);
  for (std::string& argument : invocation.arguments) argument = moved.applied_to(argument);
  for (auto& [name, value] : invocation.environment) {
    // A value that the user has too is right for this machine as it is.
    if (os::env(name) != value) value = moved.applied_to(value);
  }
  return relocation;
}

void follow_moved_libraries(protocol::Invocation& invocation, const support::PathMap& moved) {
  constexpr const char* variable = "LD_LIBRARY_PATH";
  os::Strings folders;
  const os::Path own_tree = results::build_tree_around(invocation.program);
  for (const std::string& folder : results::library_folders_of(invocation.program)) {
    // A program that was built here may lie below a recorded folder by chance.
    if (!results::path_within(folder, own_tree).empty()) continue;
    const std::string now = moved.applied_to(folder);
    if (now != folder && is_on_this_machine(now)) folders.push_back(now);
  }
  if (folders.empty()) return;
  // The variable has always come before a RUNPATH.
  const auto recorded = invocation.environment.find(variable);
  const std::string first =
      recorded != invocation.environment.end() ? recorded->second : os::env(variable).value_or("");
  if (!first.empty()) folders.insert(folders.begin(), first);
  invocation.environment[variable] = os::join(folders, ":");
}

Surroundings surroundings_of(const os::Path& program, const Relocation& relocation,
                             bool with_gpus) {
  return {{.id = results::build_id_of(program), .commit = relocation.checkout.commit},
          with_gpus ? gpus_of_this_machine() : os::Strings{},
          results::installed_driver()};
}

os::Strings differences_from_recording(const results::Result& recorded, const Surroundings& now) {
  constexpr std::size_t digits = 12;
  os::Strings lines;
  const auto compare = [&](const char* what, const std::string& then, const std::string& here,
                           std::size_t shown = std::string::npos) {
    if (then.empty() || here.empty() || then == here) return;
    lines.push_back(os::printable(fmt::format("{} differs: {} was recorded, and here it is {}",
                                              what, then.substr(0, shown), here.substr(0, shown))));
  };
  compare("the program's build id", recorded.build.id, now.build.id, digits);
  compare("the checkout's commit", recorded.build.commit, now.build.commit, digits);
  // A result names only the GPUs that its process used.
  const auto is_here = [&](const std::string& gpu) {
    return std::ranges::count(now.gpus, gpu) > 0;
  };
  if (!std::ranges::all_of(recorded.gpus, is_here))
    compare("the GPU", models_among(recorded.gpus), models_among(now.gpus));
  compare("the driver", recorded.driver, now.driver);
  return lines;
}

}  // namespace gpuharness::replay

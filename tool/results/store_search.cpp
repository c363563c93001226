// The searches that store.hpp declares: for the artifact folder, and for the attempt that a user
// has named.

#include <unistd.h>

#include <algorithm>

#include "tool/results/store.hpp"

namespace gpuharness::results {
namespace {

Attempt load_attempt(const os::Path& result_file) {
  return {absolute(result_file).parent_path(), read_result(result_file)};
}

bool is_preferred(const Result& result, Prefer prefer) {
  if (prefer == Prefer::newest_failure) return result.went_wrong();
  if (prefer == Prefer::newest_pass) return !result.went_wrong();
  return true;
}

/// An attempt that cannot be read is named on standard error and skipped.
std::optional<Attempt> choose_attempt(const os::Path& case_folder, Prefer prefer) {
  auto newest_first = folders_in(case_folder);
  std::reverse(newest_first.begin(), newest_first.end());
  std::optional<Attempt> newest;
  for (const auto& folder : newest_first) {
    const auto file = result_in(folder);
    if (!file) continue;
    try {
      Attempt attempt = load_attempt(*file);
      if (is_preferred(attempt.result, prefer)) return attempt;
      if (!newest) newest = std::move(attempt);
    } catch (const std::exception& error) {
      os::say(STDERR_FILENO, error.what());
    }
  }
  return newest;
}

/// Gives a "did you mean" line for each of the first few cases whose name contains `text`.
std::string suggest_case_names(const os::Path& root, const std::string& text) {
  constexpr int most_suggestions = 8;
  const std::string wanted = os::lower(portable_name(text));
  std::string lines;
  int matches = 0;
  for (const auto& program : folders_in(root)) {
    for (const auto& case_folder : folders_in(program)) {
      if (os::lower(case_folder.filename().string()).find(wanted) == std::string::npos) continue;
      if (++matches > most_suggestions) return lines;
      if (const auto attempt = choose_attempt(case_folder, Prefer::newest)) {
        lines += "\n  did you mean " + os::shell_quote(attempt->result.ref.name) + "?";
      }
    }
  }
  return lines;
}

Attempt find_attempt_by_name(const os::Path& root, const std::string& name, Prefer prefer) {
  std::vector<Attempt> found;
  for (const auto& program : folders_in(root)) {
    if (auto attempt = choose_attempt(program / file_name_for(name), prefer)) {
      found.push_back(std::move(*attempt));
    }
  }
  if (found.size() == 1) return found[0];
  if (found.empty()) {
    throw std::runtime_error("no case named " + os::shell_quote(name) + " in " + root.string() +
                             suggest_case_names(root, name));
  }
  std::string message = "several programs have a case of that name; give one of these folders:";
  for (const auto& attempt : found) message += "\n  " + os::shell_quote(attempt.folder.string());
  throw std::runtime_error(message);
}

bool holds_artifact_folder(const os::Path& folder) {
  std::error_code error;
  return is_directory(folder / default_root, error);
}

/// Looks two levels down, which finds both build/ and build/release/.
os::Strings artifact_folders_below(const os::Path& folder) {
  os::Strings roots;
  for (const auto& child : folders_in(folder)) {
    auto build_trees = folders_in(child);
    build_trees.push_back(child);
    for (const auto& tree : build_trees) {
      if (holds_artifact_folder(tree)) roots.push_back(tree / default_root);
    }
  }
  return roots;
}

}  // namespace

os::Path discover_root() {
  const os::Path here = std::filesystem::current_path();
  if (holds_artifact_folder(here)) return here / default_root;

  const os::Strings below = artifact_folders_below(here);
  if (below.size() == 1) return below[0];
  if (below.size() > 1) {
    throw std::runtime_error("there are several artifact folders; name one: " +
                             os::join(below, ", "));
  }
  for (os::Path above = here; above.has_relative_path(); above = above.parent_path()) {
    if (holds_artifact_folder(above)) return above / default_root;
  }
  throw std::runtime_error("no gpuharness-results folder near " + here.string() +
                           "; run the tests with GPUHARNESS_PROFILE=on, or name the folder");
}

std::optional<Attempt> newest_passing_beside(const Attempt& attempt) {
  auto other = choose_attempt(attempt.folder.parent_path(), Prefer::newest_pass);
  if (!other || other->result.went_wrong()) return std::nullopt;
  // The user may have copied the attempt into a folder with those of other cases.
  if (other->result.ref.name != attempt.result.ref.name) return std::nullopt;
  return other;
}

Attempt find_attempt(const std::string& text, const std::function<os::Path()>& get_root,
                     Prefer prefer) {
  std::error_code error;
  if (std::filesystem::is_regular_file(text, error)) return load_attempt(text);
  if (const auto file = result_in(text)) return load_attempt(*file);
  if (auto attempt = choose_attempt(text, prefer)) return *attempt;
  return find_attempt_by_name(get_root(), text, prefer);
}

}  // namespace gpuharness::results

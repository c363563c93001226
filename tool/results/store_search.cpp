// The searches that store.hpp declares: for the artifact folder, and for the attempt that a user
// has named.

#include <unistd.h>

#include <algorithm>
#include <set>

#include "tool/results/attempt_name.hpp"
#include "tool/results/catalogue.hpp"
#include "tool/results/store.hpp"

namespace gpuharness::results {
namespace {

Attempt load_attempt(const os::Path& result_file) {
  return {absolute(result_file).parent_path(), read_result(result_file)};
}

bool is_preferred(const Result& result, Prefer prefer) {
  const bool was_meant_to_fail = result.ctest_verdict && !result.ctest_verdict->failed;
  if (prefer == Prefer::newest_failure) return result.went_wrong() && !was_meant_to_fail;
  if (prefer == Prefer::newest_pass) return !result.went_wrong();
  return true;
}

/// Calls `visit` with each attempt in a case's folder, newest first, until it returns false. If
/// `job` is given, only that run's attempts are read. One that cannot be read is then skipped in
/// silence, and is otherwise named on standard error.
void visit_attempts(const os::Path& case_folder, const std::optional<std::string>& job,
                    const std::function<bool(Attempt&&)>& visit) {
  auto newest_first = folders_in(case_folder);
  std::reverse(newest_first.begin(), newest_first.end());
  for (const auto& folder : newest_first) {
    const auto name = AttemptName::parse(folder.filename());
    if (job && (!name || name->job != job_hash(*job))) continue;
    const auto file = result_in(folder);
    if (!file) continue;
    try {
      if (!visit(load_attempt(*file))) return;
    } catch (const std::exception& error) {
      if (!job) os::say(STDERR_FILENO, error.what());
    }
  }
}

std::optional<Attempt> choose_attempt(const os::Path& case_folder, Prefer prefer) {
  std::optional<Attempt> chosen;
  visit_attempts(case_folder, std::nullopt, [&](Attempt&& attempt) {
    const bool preferred = is_preferred(attempt.result, prefer);
    if (preferred || !chosen) chosen = std::move(attempt);
    return !preferred;
  });
  return chosen;
}

/// Finds the newest attempt of that kind at the same case. `job` is as for visit_attempts().
std::optional<Attempt> preferred_beside(const Attempt& attempt, Prefer prefer,
                                        const std::optional<std::string>& job) {
  // The folder also holds the other variants of the case, and whatever the user has copied there.
  const analysis::CaseId id = attempt.result.case_id();
  std::optional<Attempt> found;
  visit_attempts(attempt.folder.parent_path(), job, [&](Attempt&& other) {
    if (is_preferred(other.result, prefer) && other.result.case_id() == id)
      found = std::move(other);
    return !found;
  });
  return found;
}

/// Adds the attempt that choose_attempt() gives, and one for each other variant of the case that
/// fits as well and was part of the same run.
void add_choices(const os::Path& case_folder, Prefer prefer, std::vector<Attempt>& choices) {
  auto chosen = choose_attempt(case_folder, prefer);
  if (!chosen) return;
  const bool needs_preferred = is_preferred(chosen->result, prefer);
  const std::string job = chosen->result.origin.job;
  std::set<analysis::CaseId> seen{chosen->result.case_id()};
  choices.push_back(std::move(*chosen));
  visit_attempts(case_folder, job, [&](Attempt&& other) {
    const bool fits = !needs_preferred || is_preferred(other.result, prefer);
    if (fits && seen.insert(other.result.case_id()).second) choices.push_back(std::move(other));
    return true;
  });
}

/// Takes a title as reports print it, such as "Gemm.Accurate (fp16)".
void add_choices_by_title(const os::Path& program, const std::string& title, Prefer prefer,
                          std::vector<Attempt>& choices) {
  for (auto at = title.find(" ("); at != std::string::npos; at = title.find(" (", at + 1)) {
    const os::Path case_folder = program / file_name_for(title.substr(0, at));
    if (!is_directory(case_folder)) continue;
    for (const Case& entry : read_catalogue({case_folder}).cases) {
      if (entry.title() != title) continue;
      const auto& chosen = prefer == Prefer::newest_failure ? entry.shown() : entry.attempts.back();
      choices.push_back(chosen.expand());
    }
  }
}

/// Gives a line with the attempt's folder, which can be copied into a shell.
std::string folder_line(const Attempt& attempt, const std::string& comment) {
  return "\n  " + os::shell_quote(attempt.folder.string()) + "  # " + os::printable(comment);
}

Attempt only_choice(const std::vector<Attempt>& choices) {
  if (choices.size() == 1) return choices[0];
  std::string message =
      "several programs, sets of arguments or artifact folders have a case of that name; give one "
      "of these folders:";
  for (const Attempt& choice : choices) {
    message += folder_line(choice, choice.result.case_id().label());
  }
  throw std::runtime_error(message);
}

/// Takes the one failed case of a folder such as a download, or else its only case. Gives nothing
/// if the folder holds no case.
std::optional<Attempt> only_failure_in(const os::Path& folder) {
  std::vector<Case> cases = read_catalogue({absolute(folder)}).cases;
  std::erase_if(cases, [](const Case& entry) { return entry.shown().is_setup(); });
  if (cases.empty()) return std::nullopt;
  if (cases.size() > 1) {
    std::erase_if(cases, [](const Case& entry) { return !entry.shown().went_wrong(); });
  }
  if (cases.size() == 1) return cases[0].shown().expand();

  const std::string quoted = os::shell_quote(folder.string());
  if (cases.empty()) {
    throw std::runtime_error("no case in " + quoted + " failed; name a case, and add --dir " +
                             quoted);
  }
  constexpr std::size_t most_listed = 20;
  std::string message =
      std::to_string(cases.size()) + " cases in " + quoted + " failed; give one of these folders:";
  for (std::size_t i = 0; i < std::min(cases.size(), most_listed); ++i) {
    message += folder_line(cases[i].shown().expand(), cases[i].title());
  }
  throw std::runtime_error(cases.size() > most_listed ? message + "\n  ..." : message);
}

/// Gives a "did you mean" line for each of the first few cases whose name contains `text`.
std::string suggest_case_names(const os::Path& root, const std::string& text) {
  constexpr std::size_t most_suggestions = 8;
  const std::string wanted = os::lower(portable_name(text));
  std::string lines;
  // Several programs may have a case of one name, and its folder then has one name in all of them.
  std::set<os::Path> suggested;
  for (const auto& program : folders_in(root)) {
    for (const auto& case_folder : folders_in(program)) {
      const os::Path name = case_folder.filename();
      if (os::lower(name.string()).find(wanted) == std::string::npos) continue;
      if (suggested.contains(name)) continue;
      if (const auto attempt = choose_attempt(case_folder, Prefer::newest)) {
        lines += "\n  did you mean " + os::shell_quote(attempt->result.ref.name) + "?";
        suggested.insert(name);
      }
      if (suggested.size() == most_suggestions) return lines;
    }
  }
  return lines;
}

/// Offers `folder`, and then the folders of each of the next three levels, until `search` returns
/// true. A download holds its artifact folders that deep.
bool search_downwards(const os::Path& folder,
                      const std::function<bool(const std::vector<os::Path>& level)>& search) {
  constexpr int most_levels = 3;
  std::vector<os::Path> level{folder};
  for (int depth = 0; !search(level); ++depth) {
    if (depth == most_levels) return false;
    std::vector<os::Path> next;
    for (const os::Path& each : level) {
      for (os::Path& child : folders_in(each)) {
        if (!child.filename().native().starts_with('.')) next.push_back(std::move(child));
      }
    }
    level = std::move(next);
  }
  return true;
}

std::optional<os::Path> result_below(const os::Path& folder, const os::Path& inner) {
  std::optional<os::Path> file;
  search_downwards(folder, [&](const auto& level) {
    return std::ranges::any_of(
        level, [&](auto& each) { return (file = result_in(each / inner)).has_value(); });
  });
  return file;
}

/// Where several artifact folders of a download have the case, those that fit `prefer` are taken.
std::vector<Attempt> choices_in_download(const os::Path& download, const std::string& name,
                                         Prefer prefer) {
  std::vector<Attempt> found;
  search_downwards(download, [&](const auto& level) {
    for (const os::Path& program : level) add_choices(program / file_name_for(name), prefer, found);
    return !found.empty();
  });
  const auto misfits = [&](const Attempt& each) { return !is_preferred(each.result, prefer); };
  if (!std::ranges::all_of(found, misfits)) std::erase_if(found, misfits);
  return found;
}

Attempt find_attempt_by_name(const os::Path& root, const std::string& name, Prefer prefer) {
  std::error_code error;
  if (!is_directory(root, error)) throw std::runtime_error(root.string() + " is not a folder");
  const std::vector<os::Path> programs = folders_in(root);
  std::vector<Attempt> found;
  for (const auto& program : programs) add_choices(program / file_name_for(name), prefer, found);
  if (found.empty()) {
    for (const auto& program : programs) add_choices_by_title(program, name, prefer, found);
  }
  if (found.empty()) found = choices_in_download(root, name, prefer);
  if (found.empty()) {
    throw std::runtime_error("no case named " + os::shell_quote(name) + " in " + root.string() +
                             suggest_case_names(root, name));
  }
  return only_choice(found);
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

/// The end of an attempt's path is the same wherever its artifact folder has been copied to.
Attempt find_moved_attempt(const os::Path& recorded, const std::function<os::Path()>& get_root) {
  const os::Path inner = path_in_artifact_folder(recorded);
  if (const auto file = result_below(std::filesystem::current_path(), inner))
    return load_attempt(*file);
  std::string places = "within three levels of the current folder";
  try {
    const os::Path root = get_root();
    if (const auto file = result_below(root, inner)) return load_attempt(*file);
    places += " or of " + root.string();
  } catch (const std::runtime_error&) {
    places += ", and no artifact folder is nearby";
  }
  throw std::runtime_error(os::printable(inner.string()) + " is not " + places +
                           "; run the command beside the artifact folder, or name that with --dir");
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
  return preferred_beside(attempt, Prefer::newest_pass, std::nullopt);
}

std::optional<Attempt> failure_in_same_run(const Attempt& attempt) {
  return preferred_beside(attempt, Prefer::newest_failure, attempt.result.origin.job);
}

Attempt find_attempt(const std::string& text, const std::function<os::Path()>& get_root,
                     Prefer prefer) {
  std::error_code error;
  if (std::filesystem::is_regular_file(text, error)) return load_attempt(text);
  if (const auto file = result_in(text)) return load_attempt(*file);
  std::vector<Attempt> in_folder;
  add_choices(text, prefer, in_folder);
  if (!in_folder.empty()) return only_choice(in_folder);
  if (std::filesystem::is_directory(text, error)) {
    if (auto failure = only_failure_in(text)) return std::move(*failure);
  }
  const os::Path path(text);
  if (path.parent_path().has_parent_path() && AttemptName::parse(path.filename()))
    return find_moved_attempt(path, get_root);
  return find_attempt_by_name(get_root(), text, prefer);
}

}  // namespace gpuharness::results

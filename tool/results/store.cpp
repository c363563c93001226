#include "tool/results/store.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "tool/results/attempt_name.hpp"
#include "tool/results/excerpts.hpp"

namespace gpuharness::results {
namespace {

namespace fs = std::filesystem;

std::string readable_part(std::string_view name) {
  std::string part;
  for (const char c : name) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (plain || (c == '.' && !part.empty())) {
      part += c;
    } else if (!part.empty() && part.back() != '_') {
      part += '_';
    }
    if (part.size() == 80) break;
  }
  return part.empty() ? "_" : part;
}

bool is_file(const os::Path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error);
}

bool is_folder(const os::Path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

Attempt load(const os::Path& file) { return {fs::absolute(file).parent_path(), read_result(file)}; }

/// An unreadable attempt is named and passed over.
std::optional<Attempt> choose(const os::Path& case_folder, Prefer prefer) {
  std::optional<Attempt> newest;
  auto folders = folders_in(case_folder);
  std::reverse(folders.begin(), folders.end());
  for (const auto& folder : folders) {
    try {
      const auto file = result_in(folder);
      if (!file) continue;
      Attempt attempt = load(*file);
      if (prefer == Prefer::newest ||
          attempt.result.went_wrong() == (prefer == Prefer::newest_failure))
        return attempt;
      if (!newest) newest = std::move(attempt);
    } catch (const std::exception& error) {
      os::say(STDERR_FILENO, error.what());
    }
  }
  return newest;
}

std::string similar_names(const os::Path& root, const std::string& text) {
  const std::string wanted = os::lower(readable_part(text));
  std::string lines;
  int left = 8;
  for (const auto& program : folders_in(root)) {
    for (const auto& folder : folders_in(program)) {
      if (os::lower(folder.filename().string()).find(wanted) == std::string::npos) continue;
      if (left-- <= 0) return lines;
      if (const auto attempt = choose(folder, Prefer::newest)) {
        lines += "\n  did you mean " + os::shell_quote(attempt->result.ref.name) + "?";
      }
    }
  }
  return lines;
}

}  // namespace

std::vector<os::Path> folders_in(const os::Path& folder, Links links) {
  std::vector<os::Path> found;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.is_directory(error) && (links == Links::followed || !entry.is_symlink(error))) {
      found.push_back(entry.path());
    }
  }
  std::sort(found.begin(), found.end(), [](auto& a, auto& b) { return a.native() < b.native(); });
  return found;
}

std::optional<os::Path> result_in(const os::Path& folder) {
  for (const auto* name : {"result.json", "setup.json"}) {
    if (is_file(folder / name)) return folder / name;
  }
  return std::nullopt;
}

os::Path Attempt::result_file() const {
  return folder / (result.is_setup ? "setup.json" : "result.json");
}

void Attempt::save() {
  add_excerpts(result);
  os::write_file(result_file(), to_json(result));
}

std::string file_name_for(std::string_view name) {
  const auto hash = os::stable_hash(name);
  return fmt::format("{}-{:012x}", readable_part(name), (hash ^ (hash >> 48)) & 0xffff'ffff'ffff);
}

os::Path attempt_folder(const os::Path& root, const Result& result, journal::ScopeId scope) {
  return root / readable_part(os::Path(result.invocation.program).filename().string()) /
         file_name_for(result.ref.name) / AttemptName::compose(result, scope);
}

std::optional<Attempt> newest_passing_beside(const Attempt& attempt) {
  auto other = choose(attempt.folder.parent_path(), Prefer::newest_pass);
  const bool fits =
      other && !other->result.went_wrong() && other->result.ref.name == attempt.result.ref.name;
  return fits ? other : std::nullopt;
}

os::Path discover_root() {
  const os::Path here = fs::current_path();
  if (is_folder(here / default_root)) return here / default_root;
  os::Strings below;
  for (const auto& child : folders_in(here)) {
    auto candidates = folders_in(child);
    candidates.push_back(child);
    for (const auto& tree : candidates) {
      if (is_folder(tree / default_root)) below.push_back(tree / default_root);
    }
  }
  if (below.size() == 1) return below[0];
  if (below.size() > 1) {
    throw std::runtime_error("there are several artifact folders; name one: " +
                             os::join(below, ", "));
  }
  for (os::Path above = here; above.has_relative_path(); above = above.parent_path()) {
    if (is_folder(above / default_root)) return above / default_root;
  }
  throw std::runtime_error("no gpuharness-results folder near " + here.string() +
                           "; run the tests with GPUHARNESS_PROFILE=on, or name the folder");
}

Attempt find_attempt(const std::string& text, const std::function<os::Path()>& get_root,
                     Prefer prefer) {
  if (is_file(text)) return load(text);
  if (const auto file = result_in(text)) return load(*file);
  if (auto attempt = choose(text, prefer)) return *attempt;

  const os::Path root = get_root();
  std::vector<Attempt> found;
  for (const auto& program : folders_in(root)) {
    if (auto attempt = choose(program / file_name_for(text), prefer)) found.push_back(*attempt);
  }
  if (found.size() == 1) return found[0];
  if (found.empty()) {
    throw std::runtime_error("no case named " + os::shell_quote(text) + " in " + root.string() +
                             similar_names(root, text));
  }
  std::string message = "several programs have a case of that name; give one of these folders:";
  for (const auto& attempt : found) message += "\n  " + os::shell_quote(attempt.folder.string());
  throw std::runtime_error(message);
}

}  // namespace gpuharness::results

#include "tool/results/store.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tool/results/attempt_name.hpp"
#include "tool/results/excerpts.hpp"
#include "tool/results/json.hpp"

namespace gpuharness::results {

os::Path Attempt::result_file() const {
  return folder / (result.is_setup ? setup_file_name : result_file_name);
}

void Attempt::save() {
  add_excerpts(result);
  os::write_file(result_file(), to_json(result));
}

void Attempt::save_file(const std::string& name, std::string_view content) {
  os::write_file(folder / name, content);
  record_file(name);
}

void Attempt::record_file(const std::string& name) {
  os::Strings& names = result.saved_files;
  if (std::find(names.begin(), names.end(), name) != names.end()) return;
  names.push_back(name);
  if (!exists(result_file())) return;
  // save() would also store what a command has changed for its replay, such as the program's path.
  Json stored;
  read_json_file(result_file(), result_format, [&](const Json& json) { stored = json; });
  stored["saved_files"] = names;
  os::write_file(result_file(), json_text(stored, 1) + "\n");
}

std::vector<os::Path> folders_in(const os::Path& folder, Links links) {
  std::vector<os::Path> found;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (links == Links::skipped && entry.is_symlink(error)) continue;
    if (entry.is_directory(error)) found.push_back(entry.path());
  }
  std::sort(found.begin(), found.end(), [](auto& a, auto& b) { return a.native() < b.native(); });
  return found;
}

std::optional<os::Path> result_in(const os::Path& folder) {
  std::error_code error;
  for (const auto* name : {result_file_name, setup_file_name}) {
    if (is_regular_file(folder / name, error)) return folder / name;
  }
  return std::nullopt;
}

std::string portable_name(std::string_view name) {
  constexpr std::size_t longest = 80;
  std::string portable;
  for (const char c : name) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    const bool is_digit = c >= '0' && c <= '9';
    // A leading dot would hide the folder, or lead out of its parent.
    if (is_letter || is_digit || (c == '.' && !portable.empty())) {
      portable += c;
    } else if (!portable.empty() && portable.back() != '_') {
      portable += '_';
    }
    if (portable.size() == longest) break;
  }
  return portable.empty() ? "_" : portable;
}

std::string file_name_for(std::string_view name) {
  const auto hash = os::stable_hash(name);
  return fmt::format("{}-{:012x}", portable_name(name), (hash ^ (hash >> 48)) & 0xffff'ffff'ffff);
}

os::Path path_in_artifact_folder(const os::Path& attempt) {
  const os::Path case_folder = attempt.parent_path();
  return case_folder.parent_path().filename() / case_folder.filename() / attempt.filename();
}

os::Path attempt_folder(const os::Path& root, const Result& result, journal::ScopeId scope) {
  const std::string program = os::Path(result.invocation.program).filename();
  return root / portable_name(program) / file_name_for(result.ref.name) /
         AttemptName::compose(result, scope);
}

}  // namespace gpuharness::results

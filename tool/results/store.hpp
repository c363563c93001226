#pragma once

#include <string>
#include <vector>

#include "tool/results/result.hpp"

/// The artifact folder: PROGRAM/CASE/ATTEMPT/result.json. Set-up has setup.json in its place.
namespace gpuharness::results {

constexpr const char* default_root = "gpuharness-results";

/// Roughly what an attempt's folder and result take on disk.
constexpr std::uint64_t bytes_besides_trace = 12 << 10;

struct Attempt {
  os::Path folder;
  Result result;

  /// Writes the result, with any source lines that it lacks. Throws std::system_error.
  void save();
  os::Path result_file() const;
};

enum class Links { followed, passed_over };

/// Sorted; empty if `folder` cannot be read.
std::vector<os::Path> folders_in(const os::Path& folder, Links links = Links::followed);

/// The result.json or setup.json of an attempt's folder.
std::optional<os::Path> result_in(const os::Path& folder);

/// A short, portable file name that differs for different names, even where case is ignored.
std::string file_name_for(std::string_view name);

/// The same for the same scope of the same run, so that making artifacts twice changes nothing.
os::Path attempt_folder(const os::Path& root, const Result& result, journal::ScopeId scope);

/// The artifact folder for a command typed in a build tree, below one or just above one.
/// Throws std::runtime_error if there is none or no single one.
os::Path discover_root();

enum class Prefer { newest, newest_failure, newest_pass };

/// Another attempt at the same case.
std::optional<Attempt> newest_passing_beside(const Attempt& attempt);

/// `text` is a case's name, or the path of an attempt, of its result or of the case's folder.
/// Throws std::runtime_error, with similar names if there are any. `get_root` is called only if
/// `text` is a name.
Attempt find_attempt(const std::string& text, const std::function<os::Path()>& get_root,
                     Prefer prefer);

}  // namespace gpuharness::results

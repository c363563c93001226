#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tool/results/result.hpp"

/// The layout of an artifact folder, PROGRAM/CASE/ATTEMPT/result.json, and the search for an
/// attempt in it. The trace lies beside the result.
namespace gpuharness::results {

constexpr const char* default_root = "gpuharness-results";

/// An estimate of the disk space that an attempt's folder and result file take.
constexpr std::uint64_t bytes_besides_trace = 12 << 10;

/// One execution of a case, with the folder that holds its artifacts.
struct Attempt {
  os::Path folder;
  Result result;

  /// Adds the source excerpts that the result lacks, and writes it. Throws std::system_error.
  void save();
  os::Path result_file() const;

  /// Writes a tool's output into the folder, and calls record_file(). Throws std::runtime_error.
  void save_file(const std::string& name, std::string_view content);

  /// Lists a file of the folder as gpuharness's own, here and in the stored result, so that it is
  /// deleted with the attempt. Nothing else in the stored result changes.
  void record_file(const std::string& name);
};

enum class Links { followed, skipped };

/// Lists the folders directly inside `folder`, sorted. The list is empty if that cannot be read.
std::vector<os::Path> folders_in(const os::Path& folder, Links links = Links::followed);

/// Finds the result.json or setup.json in an attempt's folder.
std::optional<os::Path> result_in(const os::Path& folder);

/// Reduces a name to at most 80 letters, digits, dots and underscores, which any file system takes.
std::string portable_name(std::string_view name);

/// The portable name followed by a hash, so that different names get different folders even on a
/// file system that ignores the case of letters.
std::string file_name_for(std::string_view name);

/// The folder depends only on the scope and its run, so that making the artifacts of one journal
/// twice gives no second attempt.
os::Path attempt_folder(const os::Path& root, const Result& result, journal::ScopeId scope);

/// Gives "PROGRAM/CASE/ATTEMPT" for an attempt's folder. find_attempt() takes that too.
os::Path path_in_artifact_folder(const os::Path& attempt);

/// Finds the artifact folder for a command that was typed in a build tree, anywhere below one, or
/// up to two levels above one. Throws std::runtime_error if there is none, or more than one.
os::Path discover_root();

/// Which attempt at a case is wanted. If the case has none of that kind, the newest is taken.
enum class Prefer { newest, newest_failure, newest_pass };

/// Finds the newest attempt at the same case that did not go wrong.
std::optional<Attempt> newest_passing_beside(const Attempt& attempt);

/// Finds the newest attempt at the same case, in the same run, that went wrong.
std::optional<Attempt> failure_in_same_run(const Attempt& attempt);

/// `text` is a case's name or title, or the path of an attempt, of its result or of the case's
/// folder. A folder of several cases stands for its one failed case. `get_root` is called only if
/// `text` is a name. Throws std::runtime_error, which suggests similar names if there are any.
Attempt find_attempt(const std::string& text, const std::function<os::Path()>& get_root,
                     Prefer prefer);

}  // namespace gpuharness::results

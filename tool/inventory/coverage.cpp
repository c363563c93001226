#include "tool/inventory/coverage.hpp"

#include <algorithm>
#include <mutex>

#include "common/debuginfo/line_map.hpp"
#include "common/debuginfo/machine_code.hpp"
#include "common/os/library_code.hpp"
#include "tool/inventory/device_code.hpp"
#include "tool/results/line_file.hpp"
#include "tool/support/thread_pool.hpp"

namespace gpuharness::inventory {
namespace {

class CoverageBuilder {
 public:
  explicit CoverageBuilder(Toolkit toolkit) : toolkit_(toolkit) {}

  void add_profile(const analysis::LineProfile& profile, const results::Result& result) {
    ++coverage_.attempts;
    architecture_ = std::max(architecture_, profile.architecture);
    std::vector<CoveredFile*> files;
    for (const std::string& path : profile.files) files.push_back(file_at(path));
    for (const auto& [place, text] : profile.texts) {
      CoveredFile* file = files[place.file];
      if (file != nullptr && file->texts.try_emplace(place.line, text).first->second != text)
        edited_files_.insert(profile.files[place.file]);
    }
    for (const analysis::CountedFunction& function : profile.functions) {
      auto& [versions, files_of_counted, binaries] = counted_[function.symbol];
      binaries.insert(result.invocation.program);
      binaries.insert(result.libraries.begin(), result.libraries.end());
      std::uint64_t entries = function.total().instructions > 0 ? 1 : 0;
      for (const auto& [place, caller, counts] : function.lines) {
        if (place == function.declared) entries = std::max(entries, counts.hits);
        if (files[place.file] == nullptr) continue;
        files[place.file]->lines[place.line] += counts;
        files_of_counted.insert(files[place.file]);
      }
      versions.emplace(function.code_hash, function.declared.line);
      add_function(files[function.declared.file], function.symbol,
                   {function.declared.line, entries, function.is_kernel});
    }
  }

  void add_binary(const std::string& binary) {
    std::map<std::string, bool> is_as_counted;
    try {
      for_each_module(binary, architecture_,
                      [&](const Module& module) { add_module(module, binary, is_as_counted); });
    } catch (const std::runtime_error& error) {
      coverage_.lacks_a_binary = true;
      warn("cannot read " + binary + ": " + error.what() +
           ". Its kernels that never ran are missing, so the coverage is too high");
    }
    if (std::any_of(is_as_counted.begin(), is_as_counted.end(),
                    [](auto& each) { return !each.second; }))
      warn(binary + " has other device code or lines than the run had, so its lines may not match");
  }

  void warn(std::string text) { coverage_.warnings.push_back(std::move(text)); }

  Coverage finish() {
    std::erase_if(coverage_.files, [](const auto& file) { return file.second.lines.empty(); });
    for (const std::string& file : edited_files_)
      warn(file + " was edited between the runs, so their lines do not match");
    if (!without_lines_.empty()) {
      warn(os::counted(without_lines_.size(), "function has", "functions have") +
           " no line table in a cubin, such as " +
           os::shorten(os::demangle(*without_lines_.begin()), 80) +
           "; build with -lineinfo, and not for PTX alone");
    }
    return std::move(coverage_);
  }

 private:
  /// Gives null for a file that is left out.
  CoveredFile* file_at(const std::string& path) {
    if (path.empty() || (toolkit_ == Toolkit::left_out && os::is_library_header(path)))
      return nullptr;
    return &coverage_.files[path];
  }

  static void add_function(CoveredFile* file, const std::string& symbol, CoveredFunction function) {
    if (file == nullptr) return;
    const auto [known, is_new] = file->functions.try_emplace(symbol, function);
    if (!is_new) known->second.hits += function.hits;
  }

  /// A function that ran has the lines that were counted, which are those of the code that the GPU
  /// really had.
  void add_module(const Module& module, const std::string& binary,
                  std::map<std::string, bool>& is_as_counted) {
    for (const std::string& symbol : module.kernels_in_ptx) {
      if (!counted_.contains(symbol)) without_lines_.insert(symbol);
    }
    for (const auto& function : module.cubin.functions()) {
      const std::string symbol(function.symbol);
      if (is_device_runtimes(symbol)) continue;
      const debuginfo::LineMap map(module.cubin.lines_of(function));
      if (map.lines().size() == 1 && function.is_kernel) without_lines_.insert(symbol);
      std::vector<CoveredFile*> files;
      for (const std::string& path : map.files()) {
        if (files.emplace_back(file_at(path)) != nullptr) files.back()->is_in_binary = true;
      }
      const auto& first = map.lines()[map.first_line()];
      CoveredFile* home = files[first.file];
      // Static kernels of different files may have the same symbol.
      const auto counted = counted_.find(symbol);
      if (counted != counted_.end() && (home == nullptr || counted->second.files.contains(home))) {
        if (home != nullptr && !home->functions.contains(symbol))
          add_function(home, symbol,
                       {first.number, home->lines[first.number].hits, function.is_kernel});
        if (module.architecture == architecture_ && counted->second.binaries.contains(binary))
          is_as_counted[symbol] |= counted->second.versions.contains(
              {debuginfo::code_hash(function.code), first.number});
        continue;
      }
      for (const auto& [file, number] : map.lines()) {
        if (files[file] != nullptr) files[file]->lines.try_emplace(number);
      }
      add_function(home, symbol, {first.number, 0, function.is_kernel});
    }
  }

  struct Counted {
    /// The hash of its code and its first line, which an edit above it moves.
    std::set<std::pair<std::uint64_t, std::uint32_t>> versions;
    std::set<const CoveredFile*> files;
    std::set<std::string> binaries;  ///< The programs that ran it, and their libraries.
  };

  const Toolkit toolkit_;
  Coverage coverage_;
  unsigned architecture_ = 0;
  std::map<std::string, Counted> counted_;  ///< By symbol.
  std::set<std::string> edited_files_;
  std::set<std::string> without_lines_;
};

bool lacks_some_counts(const results::Result& result) {
  return result.totals.launches > 0 &&
         (!results::has_lines(result) || !result.capture.totals_exact);
}

}  // namespace

std::size_t CoveredFile::lines_run() const {
  return std::count_if(lines.begin(), lines.end(), [](auto& line) { return line.second.hits > 0; });
}

std::size_t CoveredFile::kernels() const {
  return std::count_if(functions.begin(), functions.end(),
                       [](const auto& function) { return function.second.is_kernel; });
}

std::size_t CoveredFile::kernels_run() const {
  return std::count_if(functions.begin(), functions.end(), [](const auto& function) {
    return function.second.is_kernel && function.second.hits > 0;
  });
}

Coverage coverage_of(const results::Catalogue& catalogue, Toolkit toolkit) {
  std::vector<const results::CompactAttempt*> counted;
  std::size_t incomplete = 0;
  std::optional<results::Result> example;
  for (const results::Case& entry : catalogue.cases) {
    for (const auto& attempt : entry.attempts) {
      results::Result result = attempt.result();
      if (results::has_lines(result)) counted.push_back(&attempt);
      if (!lacks_some_counts(result)) continue;
      ++incomplete;
      // An attempt whose capture says what went wrong is the better example.
      if (!example || (example->capture.complete && !result.capture.complete))
        example = std::move(result);
    }
  }
  if (counted.empty()) return {};

  CoverageBuilder builder(toolkit);
  std::mutex mutex;
  support::for_each_index(counted.size(), [&](std::size_t index) {
    const results::Attempt attempt = counted[index]->expand();
    const auto profile = results::read_lines(attempt);
    const std::lock_guard lock(mutex);
    if (profile) builder.add_profile(*profile, attempt.result);
  });
  for (const std::string& binary : binaries_of(catalogue)) builder.add_binary(binary);
  if (example) {
    const std::string why = example->capture.complete ? "" : " (" + example->capture.reason + ")";
    builder.warn(os::counted(incomplete, "attempt", "attempts") +
                 " launched kernels whose lines were not counted, such as " + example->ref.name +
                 why + ", so the coverage may be too low");
  }
  return builder.finish();
}

}  // namespace gpuharness::inventory

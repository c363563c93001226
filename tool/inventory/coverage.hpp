#pragma once

#include <map>

#include "tool/analysis/line_profile.hpp"
#include "tool/results/catalogue.hpp"

/// The line counts of whole runs, by source file, with the lines that never ran.
namespace gpuharness::inventory {

struct CoveredFunction {
  std::uint32_t line = 0;
  std::uint64_t hits = 0;  ///< It is 0 if the function never ran.
  bool is_kernel = true;
};

struct CoveredFile {
  std::map<std::uint32_t, journal::Counts> lines;    ///< Those that have machine code.
  std::map<std::uint32_t, std::string> texts;        ///< As they were recorded, for some of them.
  std::map<std::string, CoveredFunction> functions;  ///< By their symbols.

  /// A program on this machine names the file, and not only a result, which may come from anywhere.
  bool is_in_binary = false;

  std::size_t lines_run() const;
  std::size_t kernels() const;
  std::size_t kernels_run() const;
};

struct Coverage {
  std::map<std::string, CoveredFile> files;  ///< By their paths.
  std::size_t attempts = 0;                  ///< How many had line counts.
  bool lacks_a_binary = false;
  os::Strings warnings;  ///< Each says why the figures are not the whole truth.
};

enum class Toolkit { left_out, included };

/// Throws std::runtime_error if an attempt's line counts cannot be read.
Coverage coverage_of(const results::Catalogue& catalogue, Toolkit toolkit);

}  // namespace gpuharness::inventory

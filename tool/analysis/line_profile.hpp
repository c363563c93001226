#pragma once

#include <string>
#include <vector>

#include "common/journal/scope.hpp"
#include "common/os/text.hpp"

/// What GPUHARNESS_DETAIL=lines has counted in one attempt.
namespace gpuharness::analysis {

/// A source line. The file 0 and the line 0 stand for code without a line table.
struct Place {
  std::uint32_t file = 0;  ///< A position in LineProfile::files.
  std::uint32_t line = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): a false alarm on defaulted comparisons.
  std::strong_ordering operator<=>(const Place&) const = default;
};

struct CountedLine {
  Place place;
  Place caller;  ///< The kernel's call that inlined most of the line's cost, if it was inlined.
  journal::Counts counts{};
};

/// A kernel, or a device function that was built with -G or -rdc.
struct CountedFunction {
  std::string symbol;
  std::string name;  ///< The demangled symbol.
  std::uint64_t code_hash = 0;
  bool is_kernel = true;
  Place declared;
  std::vector<CountedLine> lines;  ///< Those that never ran are among them.

  journal::Counts total() const;
};

struct LineProfile {
  unsigned architecture = 0;
  os::Strings files{""};
  std::vector<CountedFunction> functions;
  /// The user's own lines that ran, without their indentation, where the source could be read.
  std::map<Place, std::string> texts;

  /// Gives "stats.cu:14".
  std::string place_text(Place place) const;
};

/// It has no functions if nothing was counted, and never has texts.
LineProfile line_profile(const journal::Scope& scope, const journal::Names& names);

/// The function with the most instructions comes first.
std::vector<const CountedFunction*> by_instructions(const LineProfile& profile);

/// How many threads of a warp were active on average. It is 0 if nothing ran.
double active_threads(const journal::Counts& counts);

/// Gives `part` / `whole`, or 0 if there is no whole.
double ratio_of(std::uint64_t part, std::uint64_t whole);

}  // namespace gpuharness::analysis

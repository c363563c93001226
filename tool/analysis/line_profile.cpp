#include "tool/analysis/line_profile.hpp"

#include "common/os/file.hpp"

namespace gpuharness::analysis {

journal::Counts CountedFunction::total() const {
  journal::Counts sum{};
  for (const CountedLine& line : lines) sum += line.counts;
  return sum;
}

std::string LineProfile::place_text(Place place) const {
  return os::Path(files[place.file]).filename().string() + ":" + std::to_string(place.line);
}

LineProfile line_profile(const journal::Scope& scope, const journal::Names& names) {
  LineProfile profile;
  std::unordered_map<journal::TextId, std::uint32_t> file_positions{{0, 0}};
  const auto place_of = [&](journal::TextId file, std::uint32_t line) {
    const auto [known, is_new] = file_positions.try_emplace(file, profile.files.size());
    if (is_new) profile.files.push_back(names.text(file));
    return Place{known->second, line};
  };

  // A function has several records if it ran in several contexts, or lies in several modules.
  std::unordered_map<journal::TextId, std::size_t> function_positions;
  os::Strings symbols;
  for (const journal::CountedFunction& each : scope.counted_functions) {
    profile.architecture = each.architecture;
    if (!function_positions.try_emplace(each.name, symbols.size()).second) continue;
    symbols.push_back(names.text(each.name));
    profile.functions.push_back({.symbol = symbols.back(),
                                 .code_hash = each.code_hash,
                                 .is_kernel = each.is_kernel != 0,
                                 .declared = place_of(each.file, each.line)});
  }
  os::Strings demangled = os::demangle_all(symbols);
  for (std::size_t i = 0; i < symbols.size(); ++i)
    profile.functions[i].name = std::move(demangled[i]);

  std::map<std::pair<std::size_t, Place>, std::size_t> line_positions;
  for (const journal::LineCounts& each : scope.line_counts) {
    const auto function = function_positions.find(each.function);
    if (function == function_positions.end()) continue;
    std::vector<CountedLine>& lines = profile.functions[function->second].lines;
    const Place place = place_of(each.file, each.line);
    const auto [known, is_new] =
        line_positions.try_emplace({function->second, place}, lines.size());
    if (is_new) lines.push_back({place, place_of(each.caller_file, each.caller_line)});
    lines[known->second].counts += each.counts;
  }
  return profile;
}

std::vector<const CountedFunction*> by_instructions(const LineProfile& profile) {
  std::multimap<std::uint64_t, const CountedFunction*, std::greater<>> by_count;
  for (const auto& function : profile.functions)
    by_count.emplace(function.total().instructions, &function);
  std::vector<const CountedFunction*> functions;
  functions.reserve(by_count.size());
  for (const auto& [count, function] : by_count) functions.push_back(function);
  return functions;
}

double ratio_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

double active_threads(const journal::Counts& counts) {
  return ratio_of(counts.threads, counts.instructions);
}

}  // namespace gpuharness::analysis

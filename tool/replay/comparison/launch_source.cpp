#include "tool/replay/comparison/launch_source.hpp"

namespace gpuharness::replay::comparison {
namespace {

/// Gives "void scale" for "void scale<float, 4>(float*)".
std::string_view template_name(std::string_view kernel) {
  constexpr std::string_view anonymous = "(anonymous namespace)";
  std::size_t end = kernel.find_first_of("<(");
  while (end != std::string_view::npos && kernel.substr(end).starts_with(anonymous)) {
    end = kernel.find_first_of("<(", end + anonymous.size());
  }
  return kernel.substr(0, end == 0 ? kernel.size() : end);
}

std::optional<LaunchPair> nearest_pair(const Build& failing, const Build& good, LaunchPair from,
                                       std::uint64_t most_skipped, const auto& is_same) {
  for (std::uint64_t skipped = 0; skipped <= most_skipped; ++skipped) {
    for (std::uint64_t ours = 0; ours <= skipped; ++ours) {
      const LaunchPair pair{from.failing + ours, from.good + skipped - ours};
      if (pair.failing > failing.kernels.size() || pair.good > good.kernels.size()) continue;
      if (is_same(failing.kernel(pair.failing), good.kernel(pair.good))) return pair;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<LaunchPair> next_pair(const Build& failing, const Build& good, LaunchPair from) {
  constexpr std::uint64_t most_skipped = 64;
  const auto exact = nearest_pair(failing, good, from, most_skipped, std::equal_to{});
  // One template can do all the work of a library. So another instance of it is taken for the same
  // kernel only if the two builds stay in step.
  const bool in_step = !exact || exact->failing - from.failing == exact->good - from.good;
  if (!in_step) return exact;
  return nearest_pair(failing, good, from, most_skipped, [](const auto& a, const auto& b) {
    return a == b || template_name(a) == template_name(b);
  });
}

}  // namespace gpuharness::replay::comparison

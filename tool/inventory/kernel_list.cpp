#include "tool/inventory/kernel_list.hpp"

#include <algorithm>

#include "tool/inventory/device_code.hpp"
#include "tool/results/line_file.hpp"

namespace gpuharness::inventory {
namespace {

std::uint64_t graph_launches_of(const results::Result& result) {
  std::uint64_t count = 0;
  for (const auto& call : result.api) {
    if (call.name.find("GraphLaunch") != std::string::npos) count += call.count;
  }
  return count;
}

/// Returns whether the attempt's records name every kernel that it ran.
bool add_kernels_of(const results::Attempt& attempt, const std::string& title, KernelList& list) {
  const results::Result& result = attempt.result;
  for (const auto& row : result.kernels) {
    KernelUse& use = list.kernels[os::demangle(row.id.name)];
    use.launches += row.get(analysis::kernel_metric::count).value_or(0);
    use.cases.insert(title);
  }
  const bool is_whole = result.capture.complete || result.capture.totals_exact;
  if (graph_launches_of(result) == 0 || !analysis::lacks_device_records(result.capture))
    return is_whole;
  const auto lines = results::read_lines(attempt);
  if (!lines) return false;
  for (const auto& function : lines->functions) {
    if (function.is_kernel) list.kernels[function.name].cases.insert(title);
  }
  return is_whole;
}

}  // namespace

KernelList kernel_list_of(const results::Catalogue& catalogue) {
  KernelList list;
  os::Strings incomplete;
  for (const results::Case& entry : catalogue.cases) {
    bool is_whole = true;
    for (const auto& attempt : entry.attempts)
      is_whole = add_kernels_of(attempt.expand(), entry.title(), list) && is_whole;
    if (!is_whole) incomplete.push_back(entry.title());
  }
  if (!incomplete.empty()) {
    list.warnings.push_back(os::counted(incomplete.size(), "case", "cases") +
                            " may have run kernels that were not recorded, such as " +
                            incomplete[0]);
  }
  for (const std::string& binary : binaries_of(catalogue)) {
    os::Strings symbols;
    try {
      for_each_module(binary, 0, [&](const Module& module) {
        symbols.insert(symbols.end(), module.kernels_in_ptx.begin(), module.kernels_in_ptx.end());
        for (const auto& function : module.cubin.functions()) {
          if (function.is_kernel && !is_device_runtimes(function.symbol))
            symbols.emplace_back(function.symbol);
        }
      });
    } catch (const std::runtime_error& error) {
      list.lacks_a_binary = true;
      list.warnings.push_back("cannot read " + binary + ": " + error.what() +
                              ". Its kernels that no case launches are missing");
    }
    for (std::string& name : os::demangle_all(symbols)) list.kernels.try_emplace(std::move(name));
  }
  return list;
}

}  // namespace gpuharness::inventory

// `gpuharness coverage` and `gpuharness kernels`, which say what device code a run has left out.

#include <unistd.h>

#include "tool/analysis/kernel_choice.hpp"
#include "tool/commands/commands.hpp"
#include "tool/report/coverage_text.hpp"

namespace gpuharness::commands {
namespace {

results::Catalogue read_folders_or_default(const os::Strings& folders) {
  return read_results(folders.empty() ? std::vector{default_folder()}
                                      : std::vector<os::Path>(folders.begin(), folders.end()));
}

}  // namespace

int coverage(const os::Strings& folders, const CoverageArguments& arguments) {
  const results::Catalogue catalogue = read_folders_or_default(folders);
  const inventory::Coverage found =
      inventory::coverage_of(catalogue, arguments.with_toolkit ? inventory::Toolkit::included
                                                               : inventory::Toolkit::left_out);
  if (found.attempts == 0)
    throw std::runtime_error(
        "no result has line counts; run the tests with GPUHARNESS_DETAIL=lines");
  if (found.files.empty()) {
    throw std::runtime_error(
        "no device code has lines outside the toolkit's headers; build with -lineinfo");
  }
  if (!arguments.lcov.empty()) write_report_file(arguments.lcov, report::lcov_text(found));
  os::write_all(arguments.lcov == "-" ? STDERR_FILENO : STDOUT_FILENO,
                report::coverage_table(found));
  return catalogue.problems.empty() && !found.lacks_a_binary ? 0 : 2;
}

int kernels(const os::Strings& folders, const std::optional<std::string>& wanted) {
  if (wanted) const support::Pattern checked(*wanted);
  const results::Catalogue catalogue = read_folders_or_default(folders);
  const inventory::KernelList list = inventory::kernel_list_of(catalogue);
  os::Strings names;
  for (const auto& [name, use] : list.kernels) names.push_back(name);
  if (wanted) names = analysis::kernels_matching(*wanted, names);
  if (wanted && names.empty()) throw std::runtime_error("no kernel matches " + *wanted);
  os::write_all(STDOUT_FILENO, report::kernel_list_text(list, names, wanted.has_value()));
  return catalogue.problems.empty() && !list.lacks_a_binary ? 0 : 2;
}

}  // namespace gpuharness::commands

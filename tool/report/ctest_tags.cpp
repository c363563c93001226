#include "tool/report/ctest_tags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tool/report/markup.hpp"

namespace gpuharness::report {
namespace {

constexpr std::size_t most_files_for_ctest = 20;

}  // namespace

void CtestTags::add(const results::Attempt& attempt) {
  const results::Result& result = attempt.result;
  ++case_count_;
  for (const auto& metric : analysis::total_metrics()) {
    std::uint64_t& total = totals_.*metric.member;
    const std::uint64_t value = result.totals.*metric.member;
    total = metric.aggregate == analysis::Aggregate::sum ? total + value : std::max(total, value);
  }
  auto& files = result.went_wrong() ? files_of_failures_ : other_files_;
  if (files.size() >= most_files_for_ctest) return;
  files.push_back({result.ref.name, "result", attempt.result_file()});
  if (!result.trace.empty()) {
    files.push_back({result.ref.name, "trace", attempt.folder / result.trace});
  }
}

std::string CtestTags::text() const {
  if (case_count_ == 0) return {};
  std::vector<File> files = files_of_failures_;
  files.insert(files.end(), other_files_.begin(), other_files_.end());
  files.resize(std::min(files.size(), most_files_for_ctest));

  std::string text;
  for (const auto& file : files) {
    std::string name = file.kind;
    if (case_count_ > 1) name += " " + xml_escape(file.case_name);
    text +=
        fmt::format("<CTestMeasurementFile type=\"file\" name=\"{}\">{}</CTestMeasurementFile>\n",
                    name, xml_escape(file.path.string()));
  }
  const auto totals = totals_.named();
  const std::map<std::string, std::uint64_t> sorted_totals(totals.begin(), totals.end());
  for (const auto& [name, value] : sorted_totals) {
    text +=
        fmt::format("<CTestMeasurement type=\"numeric/double\" name=\"{}\">{}</CTestMeasurement>\n",
                    name, value);
  }
  return text;
}

}  // namespace gpuharness::report

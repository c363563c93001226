#include "tool/report/ctest_tags.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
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

bool is_dashboard_command(const os::Strings& ctest_words) {
  constexpr std::array options{"-T",          "-D",           "-M",      "-S", "--test-action",
                               "--dashboard", "--test-model", "--script"};
  return std::any_of(ctest_words.begin(), ctest_words.end(), [&](const std::string& word) {
    return std::any_of(options.begin(), options.end(),
                       [&](const char* option) { return word.starts_with(option); });
  });
}

bool ctest_may_keep_tags() {
  // CTest sets one of these two for every test that it starts. Which one says nothing certain about
  // the kind of run, because `ctest -T Test` of CMake 3.25 sets the first.
  if (!os::env("CTEST_INTERACTIVE_DEBUG_MODE") && !os::env("DASHBOARD_TEST_FROM_CTEST"))
    return false;
  for (pid_t pid = getppid(); pid > 0; pid = os::parent_of(pid)) {
    if (os::status_field(pid, "Name").starts_with("ctest")) {
      return is_dashboard_command(os::command_line_of(pid));
    }
  }
  return true;
}

}  // namespace gpuharness::report

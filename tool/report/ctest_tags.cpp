#include "tool/report/ctest_tags.hpp"

#include <fmt/format.h>

#include "tool/report/markup.hpp"

namespace gpuharness::report {
namespace {
constexpr std::size_t most_files = 20;
}

void CtestTags::add(const results::Attempt& attempt) {
  const auto& result = attempt.result;
  ++cases_;
  for (const auto& [name, value] : result.totals.named()) {
    auto& total = totals_[name];
    total = std::string_view(name).starts_with("peak") ? std::max(total, value) : total + value;
  }
  auto& files = result.went_wrong() ? of_failures_ : of_others_;
  if (files.size() >= most_files) return;
  files.push_back({result.ref.name, "result", attempt.result_file()});
  if (!result.trace.empty())
    files.push_back({result.ref.name, "trace", attempt.folder / result.trace});
}

std::string CtestTags::text() const {
  std::string text;
  auto files = of_failures_;
  files.insert(files.end(), of_others_.begin(), of_others_.end());
  files.resize(std::min(files.size(), most_files));
  for (const auto& file : files) {
    text += fmt::format(
        "<CTestMeasurementFile type=\"file\" name=\"{}{}\">{}</CTestMeasurementFile>\n", file.kind,
        cases_ > 1 ? " " + xml_escape(file.case_name) : "", xml_escape(file.path.string()));
  }
  for (const auto& [name, value] : totals_) {
    text +=
        fmt::format("<CTestMeasurement type=\"numeric/double\" name=\"{}\">{}</CTestMeasurement>\n",
                    name, value);
  }
  return text;
}

}  // namespace gpuharness::report

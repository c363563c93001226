#include "tool/report/run_summary.hpp"

#include <fmt/format.h>

#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"
#include "tool/report/units.hpp"

namespace gpuharness::report {
namespace {

std::string short_title(const results::Case& each) {
  return os::printable(os::shorten(each.title(), 100)) + (each.earlier_run ? " (earlier run)" : "");
}

template <class Figure>
std::string ranking(const char* heading, const Overview::Cases& cases, Figure figure) {
  std::string text;
  for (const auto* each : cases) {
    text += fmt::format("{:<11}{:>9}  {}\n", text.empty() ? heading : "",
                        figure(each->result().totals), short_title(*each));
  }
  return text;
}

}  // namespace

std::string run_summary(const results::Catalogue& catalogue) {
  constexpr std::size_t most_failures = 10;
  constexpr std::size_t most_reasons = 3;
  const Overview overview(catalogue);
  std::string text = os::printable(overview.headline) + "\n";
  for (std::size_t i = 0; i < std::min(overview.wrong.size(), most_failures); ++i) {
    const auto& each = *overview.wrong[i];
    text += fmt::format("  {} {}\n    {}\n", short_title(each), status_text(each),
                        cause_line(each.result()));
  }
  if (overview.wrong.size() > most_failures)
    text += fmt::format("  and {} more\n", overview.wrong.size() - most_failures);
  text += ranking("slowest", overview.slowest,
                  [](const auto& totals) { return duration_text(totals.gpu_ns); });
  text += ranking("hungriest", overview.hungriest,
                  [](const auto& totals) { return bytes_text(totals.peak_device_bytes); });

  std::size_t reasons = 0;
  std::size_t others = 0;
  for (const auto& [reason, cases] : overview.incomplete) {
    if (++reasons > most_reasons) {
      others += cases.size();
    } else {
      text += fmt::format("incomplete capture of {}{}: {}\n", short_title(*cases[0]),
                          cases.size() > 1 ? fmt::format(" and {} more", cases.size() - 1) : "",
                          os::printable(os::shorten(reason, 200)));
    }
  }
  if (others > 0) text += fmt::format("incomplete capture of {} more, for other reasons\n", others);
  os::Strings rules;
  for (const auto& [rule, cases] : overview.cases_with_finding)
    rules.push_back(fmt::format("{} ({})", rule, cases));
  return rules.empty() ? text : text + "findings: " + os::printable(os::join(rules, ", ")) + "\n";
}

}  // namespace gpuharness::report

#include "tool/report/junit.hpp"

#include <fmt/format.h>

#include "tool/report/markup.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::report {
namespace {

struct Suite {
  std::size_t tests = 0;
  std::map<std::string, std::size_t> outcomes;
  double seconds = 0;
  std::string cases;

  std::string attributes() {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.6f}")", tests,
                       outcomes["failure"], outcomes["error"], outcomes["skipped"], seconds);
  }
};

/// The element that tells the verdict; empty for a pass.
std::string outcome_of(journal::Status status) {
  if (status == journal::Status::passed) return {};
  return status == journal::Status::skipped  ? "skipped"
         : status == journal::Status::failed ? "failure"
                                             : "error";
}

std::string attachments_of(const results::Attempt& attempt, const std::string& here) {
  std::string text;
  for (const auto& file : {attempt.result_file().filename().string(), attempt.result.trace}) {
    const std::string path = attempt.folder / file;
    if (file.empty()) continue;
    text += "[[ATTACHMENT|" + xml_escape(path.starts_with(here) ? path.substr(here.size()) : path) +
            "]]\n";
  }
  return text;
}

std::string case_element(const results::Case& each, const std::string& here) {
  const auto& result = each.result();
  std::string text =
      fmt::format(R"(    <testcase name="{}" classname="{}" file="{}" line="{}" time="{:.6f}">)"
                  "\n      <properties>\n",
                  xml_escape(each.title()), xml_escape(each.program), xml_escape(result.file),
                  result.line, static_cast<double>(result.duration_ns) / 1e9);
  const auto property = [&](std::string_view name, const auto& value) {
    text += fmt::format("        <property name=\"gpuharness_{}\" value=\"{}\"/>\n", name, value);
  };
  for (const auto& [name, value] : result.totals.named()) property(name, value);
  if (!result.capture.complete) property("capture_incomplete", xml_escape(result.capture.reason));
  if (each.earlier_run) property("earlier_run", true);
  text += "      </properties>\n";
  if (result.went_wrong()) {
    text +=
        fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n",
                    outcome_of(result.status), status_text(each), xml_escape(cause_line(result)),
                    xml_escape(os::trim(cause_lines(result)), true));
  } else if (result.status == journal::Status::skipped) {
    text += "      <skipped/>\n";
  }
  return text + "      <system-out>\n" + attachments_of(each.shown(), here) +
         "      </system-out>\n    </testcase>\n";
}

}  // namespace

std::string junit(const results::Catalogue& catalogue) {
  const std::string here = std::filesystem::current_path() / "";
  Suite all;
  std::map<std::string, Suite> suites;
  for (const auto& each : catalogue.cases) {
    const auto& result = each.result();
    if (result.is_setup && !result.went_wrong()) continue;
    for (Suite* suite : {&all, &suites[each.program]}) {
      ++suite->tests;
      ++suite->outcomes[outcome_of(result.status)];
      suite->seconds += static_cast<double>(result.duration_ns) / 1e9;
    }
    suites[each.program].cases += case_element(each, here);
  }
  std::string text =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites " + all.attributes() + ">\n";
  for (auto& [program, suite] : suites) {
    text += fmt::format("  <testsuite name=\"{}\" {}>\n{}  </testsuite>\n", xml_escape(program),
                        suite.attributes(), suite.cases);
  }
  return text + "</testsuites>\n";
}

}  // namespace gpuharness::report

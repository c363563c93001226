#include "tool/report/junit.hpp"

#include <fmt/core.h>

#include "tool/report/markup.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"

namespace gpuharness::report {
namespace {

double junit_seconds(const results::Result& result) {
  return static_cast<double>(result.duration_ns) / 1e9;
}

/// JUnit calls a failed assertion a failure, and a crash or a hang an error.
struct JunitCounts {
  std::size_t tests = 0;
  std::size_t failures = 0;
  std::size_t errors = 0;
  std::size_t skipped = 0;
  double seconds = 0;

  void add(const results::Result& result) {
    ++tests;
    seconds += junit_seconds(result);
    if (result.status == journal::Status::skipped) {
      ++skipped;
    } else if (result.status == journal::Status::failed) {
      ++failures;
    } else if (result.went_wrong()) {
      ++errors;
    }
  }

  std::string attributes() const {
    return fmt::format(R"(tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.6f}")", tests,
                       failures, errors, skipped, seconds);
  }
};

struct JunitSuite {
  JunitCounts counts;
  std::vector<const results::Case*> cases;
};

std::string properties_element(const results::Case& entry, const results::Result& result) {
  std::string text = "      <properties>\n";
  const auto add = [&](const char* name, const std::string& value) {
    text += fmt::format("        <property name=\"gpuharness_{}\" value=\"{}\"/>\n", name, value);
  };
  for (const auto& [name, value] : result.totals.named()) add(name, std::to_string(value));
  if (!result.capture.complete) add("capture_incomplete", xml_escape(result.capture.reason));
  if (entry.earlier_run) add("earlier_run", "true");
  return text + "      </properties>\n";
}

/// A case that passed has no such element.
std::string verdict_element(const results::Case& entry, const results::Result& result) {
  if (result.status == journal::Status::skipped) return "      <skipped/>\n";
  if (!result.went_wrong()) return {};
  const char* tag = result.status == journal::Status::failed ? "failure" : "error";
  return fmt::format("      <{0} type=\"{1}\" message=\"{2}\">{3}</{0}>\n", tag, status_text(entry),
                     xml_escape(cause_line(result)),
                     xml_escape(os::trim(cause_lines(result)), true));
}

/// The trace comes first, because GitLab shows only one attachment.
std::string attachments_element(const results::Attempt& attempt, const os::Path& base) {
  // A test that CTest failed before it left a result has no files.
  if (attempt.folder.empty()) return "      <system-out/>\n";
  const std::string prefix = base / "";
  const auto attachment = [&](std::string path) {
    if (path.starts_with(prefix)) path.erase(0, prefix.size());
    return "[[ATTACHMENT|" + xml_escape(path) + "]]\n";
  };
  std::string text = "      <system-out>\n";
  if (!attempt.result.trace.empty()) text += attachment(attempt.folder / attempt.result.trace);
  return text + attachment(attempt.result_file()) + "      </system-out>\n";
}

std::string case_element(const results::Case& entry, const os::Path& attachment_base) {
  const results::Attempt attempt = entry.shown().expand();
  const results::Result& result = attempt.result;
  const std::string start_tag =
      fmt::format(R"(    <testcase name="{}" classname="{}" file="{}" line="{}" time="{:.6f}">)",
                  xml_escape(entry.title()), xml_escape(entry.id.program), xml_escape(result.file),
                  result.line, junit_seconds(result));
  return start_tag + "\n" + properties_element(entry, result) + verdict_element(entry, result) +
         attachments_element(attempt, attachment_base) + "    </testcase>\n";
}

}  // namespace

void write_junit(const results::Catalogue& catalogue, const os::Path& attachment_base,
                 const os::TextSink& write) {
  JunitCounts all;
  std::map<std::string, JunitSuite> suite_by_program;
  for (const auto& entry : catalogue.cases) {
    if (entry.shown().is_setup() && !entry.shown().went_wrong()) continue;
    const results::Result result = entry.shown().result();
    JunitSuite& suite = suite_by_program[entry.id.program];
    all.add(result);
    suite.counts.add(result);
    suite.cases.push_back(&entry);
  }
  write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites " + all.attributes() + ">\n");
  for (const auto& [program, suite] : suite_by_program) {
    write(fmt::format("  <testsuite name=\"{}\" {}>\n", xml_escape(program),
                      suite.counts.attributes()));
    for (const results::Case* entry : suite.cases) write(case_element(*entry, attachment_base));
    write("  </testsuite>\n");
  }
  write("</testsuites>\n");
}

}  // namespace gpuharness::report

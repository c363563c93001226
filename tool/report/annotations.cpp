#include "tool/report/annotations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tool/report/markup.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"
#include "tool/results/json_text.hpp"
#include "tool/support/path_map.hpp"

namespace gpuharness::report {
namespace {

constexpr std::size_t longest_annotation = 3000;

/// A file in the build tree is generated or fetched, and so is not in the repository.
std::string file_in_repository(const std::string& file, const results::Result& result) {
  const results::Build& build = result.build;
  os::Path path = file;
  if (result.invocation.framework == protocol::framework::pytest) {
    path = result.invocation.directory / path;
  } else {
    // A compiler runs in the build tree. Any other relative name comes from -ffile-prefix-map.
    path = (file.starts_with("../") ? build.tree : build.source) / path;
  }
  const bool holds_sources = !results::path_within(build.source, build.tree).empty();
  if (file.empty() || (!holds_sources && !results::path_within(path, build.tree).empty()))
    return {};
  return results::path_within(path, build.source);
}

/// Makes the paths in a message relative to the repository too.
std::string without_checkout(const std::string& message, const results::Result& result) {
  support::PathMap relative;
  relative.add(result.build.source, ".");
  return relative.applied_to(message);
}

/// Takes the place only if the annotation has none yet, and it is in the repository.
bool try_place(Annotation& annotation, const std::string& file, std::uint32_t line,
               const results::Result& result) {
  if (annotation.line != 0 || line == 0) return false;
  annotation.file = file_in_repository(file, result);
  if (!annotation.file.empty()) annotation.line = line;
  return annotation.line != 0;
}

const char* rule_of_failure(const results::Result& result) {
  if (result.status == journal::Status::hung) return "hang";
  if (result.fault) return "device-fault";
  return result.status == journal::Status::crashed ? "crash" : "test-failure";
}

bool is_likely_bug(const analysis::Finding& finding) {
  return !is_unconfirmed(finding) &&
         (settings::is_of_kind(finding.rule, settings::RuleKind::error) ||
          settings::is_of_kind(finding.rule, settings::RuleKind::problem));
}

class AnnotationList {
 public:
  void add_case(const results::Case& entry) {
    const auto shown = entry.shown().went_wrong() ? add_failure(entry) : std::nullopt;
    for (const results::CompactAttempt& attempt : entry.attempts) {
      const results::Result result = attempt.result();
      for (const analysis::Finding& finding : result.findings) {
        const bool is_shown =
            shown && shown->rule == finding.rule && shown->place() == finding.place();
        if (is_likely_bug(finding) && !is_shown) add_finding(finding, result, entry);
      }
    }
  }

  std::vector<Annotation> take() {
    std::stable_partition(all_.begin(), all_.end(), [](auto& each) { return each.is_error; });
    return std::move(all_);
  }

 private:
  /// Gives the finding at whose line the failure is put, if any.
  std::optional<analysis::Finding> add_failure(const results::Case& entry) {
    const results::Result result = entry.shown().result();
    Annotation annotation{.rule = rule_of_failure(result),
                          .is_error = !entry.flaky(),
                          .message = status_text(entry) + "\n" + os::trim(cause_lines(result))};
    std::optional<analysis::Finding> cause;
    for (const analysis::Finding& finding : result.findings) {
      const bool is_error = settings::is_of_kind(finding.rule, settings::RuleKind::error);
      if (is_unconfirmed(finding) || !(is_error || analysis::is_explanation(finding))) continue;
      if (try_place(annotation, finding.file, finding.line, result)) cause = finding;
    }
    if (cause) annotation.rule = cause->rule;
    if (result.fault) try_place(annotation, result.fault->file, result.fault->line, result);
    for (const auto& failure : result.failures)
      try_place(annotation, failure.file, failure.line, result);
    add(std::move(annotation), result, entry);
    return cause;
  }

  void add_finding(const analysis::Finding& finding, const results::Result& result,
                   const results::Case& entry) {
    Annotation annotation{.rule = finding.rule,
                          .message = finding_line(finding, result.kernel_labels())};
    try_place(annotation, finding.file, finding.line, result);
    add(std::move(annotation), result, entry);
  }

  void add(Annotation annotation, const results::Result& result, const results::Case& entry) {
    // Two failures with no line of their own need not have one cause, so each stands alone.
    const std::string own_case = annotation.line == 0 && annotation.is_error ? result.ref.name : "";
    try_place(annotation, result.file, result.line, result);
    const auto [known, is_new] = index_.try_emplace(
        {annotation.rule, annotation.is_error, annotation.file, annotation.line, own_case},
        all_.size());
    if (is_new) {
      annotation.message =
          os::shorten(without_checkout(os::trim(annotation.message), result), longest_annotation);
      all_.push_back(std::move(annotation));
    }
    os::Strings& cases = all_[known->second].cases;
    if (cases.empty() || cases.back() != entry.title()) cases.push_back(entry.title());
  }

  std::vector<Annotation> all_;
  std::map<std::tuple<std::string, bool, std::string, std::uint32_t, std::string>, std::size_t>
      index_;
};

/// A property's value ends at a comma or a colon, and a message at the end of its line.
std::string workflow_text(std::string_view text, bool is_property) {
  std::string escaped;
  for (const char c : results::valid_utf8(text)) {
    const bool ends_it = c == '\r' || c == '\n' || (is_property && (c == ':' || c == ','));
    escaped += ends_it || c == '%' ? fmt::format("%{:02X}", static_cast<int>(c)) : std::string{c};
  }
  return escaped;
}

}  // namespace

std::string Annotation::title() const {
  std::string first = terminal_text(cases.at(0), 200);
  if (cases.size() == 1) return first;
  return first + " and " + os::counted(cases.size() - 1, "more case", "more cases");
}

std::vector<Annotation> annotations_of(const results::Catalogue& catalogue) {
  AnnotationList list;
  for (const results::Case& entry : catalogue.cases) {
    if (!entry.earlier_run) list.add_case(entry);
  }
  return list.take();
}

std::string github_commands(const std::vector<Annotation>& annotations) {
  // GitHub shows this many errors of a step, and as many warnings.
  constexpr std::size_t most_of_a_level = 10;
  std::string text;
  std::map<bool, std::size_t> counts;
  std::size_t left_out = 0;
  for (const Annotation& each : annotations) {
    if (++counts[each.is_error] > most_of_a_level) {
      ++left_out;
      continue;
    }
    text += each.is_error ? "::error " : "::warning ";
    if (each.line != 0)
      text += fmt::format("file={},line={},", workflow_text(each.file, true), each.line);
    text += fmt::format("title={}::{}\n", workflow_text(each.title(), true),
                        workflow_text(each.message, false));
  }
  if (left_out == 0) return text;
  return text + "::notice title=gpuharness::The report has " +
         os::counted(left_out, "more failure or finding", "more failures or findings") + ".\n";
}

}  // namespace gpuharness::report

#include "tool/report/html.hpp"

#include <fmt/format.h>

#include "tool/report/differences.hpp"
#include "tool/report/html_payload.hpp"
#include "tool/report/overview.hpp"
#include "tool/report/terminal.hpp"
#include "tool/results/measures.hpp"

namespace gpuharness::report {
namespace {

/// The page, with a comment where its data goes. page/embed.cmake writes the file.
constexpr std::string_view page_template =
#include "report_page.inc"
    ;

/// JSON text that cannot end the script element which holds it.
std::string inert(std::string_view text) {
  std::string safe;
  for (const char c : results::json_string(text)) safe += c == '<' ? "\\u003c" : std::string{c};
  return safe;
}

template <class Items, class Write>
std::string json_list(const Items& items, Write write) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + write(item);
  return "[" + text + "]";
}

std::string place_json(const Payload::Place& place) {
  return fmt::format("[{},{},{}]", place.block, place.offset, place.size);
}

/// The index: what the page needs for its lists. page/model.js describes the members.
class IndexWriter {
 public:
  IndexWriter(const results::Catalogue& catalogue, const PageOptions& options)
      : catalogue_(catalogue), options_(options) {
    if (options.base == nullptr) return;
    for (const auto& each : options.base->cases) base_.try_emplace(results::key_of(each), &each);
  }

  /// Those that explain a failure or a change come first, as the last may lose their traces.
  std::vector<const results::Attempt*> attempts() const {
    std::multimap<int, const results::Attempt*> ranked;
    for (const auto& each : catalogue_.cases) {
      const bool notable = each.result().went_wrong() || changes_of(each) != nullptr;
      for (const auto& attempt : each.attempts)
        ranked.emplace((notable ? 0 : 2) + (&attempt == &each.shown() ? 0 : 1), &attempt);
      if (const auto* base = base_of(each)) ranked.emplace(notable ? 0 : 4, base);
    }
    std::vector<const results::Attempt*> ordered;
    std::set<const results::Attempt*> seen;
    for (const auto& [rank, attempt] : ranked) {
      if (seen.insert(attempt).second) ordered.push_back(attempt);
    }
    return ordered;
  }

  std::string write(const Payload& payload, os::Strings problems) {
    const std::string cases =
        json_list(catalogue_.cases, [&](const auto& each) { return case_json(each, payload); });
    problems.insert(problems.begin(), catalogue_.problems.begin(), catalogue_.problems.end());
    std::set<std::string> gpus;
    for (const auto& each : catalogue_.cases)
      gpus.insert(each.result().gpus.begin(), each.result().gpus.end());
    std::string comparison = "null";
    if (options_.comparison != nullptr) {
      comparison = fmt::format(R"({{"verdict":{},"notes":{}}})",
                               inert(comparison_verdict(*options_.comparison)),
                               json_list(comparison_notes(*options_.comparison), inert));
    }
    return fmt::format(
        R"({{"gpus":{},"problems":{},"notes":{},"comparison":{},"kernels":{},"cases":{}}})",
        json_list(gpus, inert), json_list(problems, inert), json_list(age_notes(catalogue_), inert),
        comparison, json_list(kernels_, inert), cases);
  }

 private:
  const std::vector<analysis::Change>* changes_of(const results::Case& each) const {
    if (options_.comparison == nullptr) return nullptr;
    const auto found = options_.comparison->changed.find(results::key_of(each));
    return found == options_.comparison->changed.end() ? nullptr : &found->second;
  }

  const results::Attempt* base_of(const results::Case& each) const {
    const auto found = base_.find(results::key_of(each));
    return found == base_.end() ? nullptr : &found->second->shown();
  }

  static std::string attempt_json(const results::Attempt& attempt, const Payload& payload) {
    const auto& entry = payload.of(attempt);
    return fmt::format(R"({{"status":"{}","started":{},"details":{},"trace":{},"noTrace":{}}})",
                       results::name_of(attempt.result.status), attempt.result.started_unix_ms,
                       place_json(entry.details),
                       entry.trace && entry.no_trace.empty() ? place_json(*entry.trace) : "null",
                       inert(entry.no_trace));
  }

  std::string kernel_json(const analysis::KernelRow& row) {
    const auto [entry, is_new] = kernel_numbers_.try_emplace(row.name, kernels_.size());
    if (is_new) kernels_.push_back(row.name);
    return fmt::format("[{},{},{},{},{}]", entry->second, row.count, row.total_ns, row.registers,
                       row.local_bytes);
  }

  std::string case_json(const results::Case& each, const Payload& payload) {
    const auto& result = each.result();
    const auto& totals = result.totals;
    std::string text = fmt::format(
        R"({{"program":{},"name":{},"place":{},"status":"{}","ns":{},"gpuNs":{},"kernels":{},"syncs":{},)"
        R"("copied":{},"peak":{},"uses":{},"shown":{},"attempts":{})",
        inert(each.program), inert(each.name), inert(each.place),
        each.flaky() ? "flaky" : results::name_of(result.status), result.duration_ns, totals.gpu_ns,
        totals.kernels, totals.syncs, totals.copied_bytes, totals.peak_device_bytes,
        json_list(result.kernels, [&](const auto& row) { return kernel_json(row); }),
        &each.shown() - each.attempts.data(), json_list(each.attempts, [&](const auto& attempt) {
          return attempt_json(attempt, payload);
        }));
    if (result.went_wrong()) text += R"(,"cause":)" + inert(cause_line(result));
    if (result.is_setup) text += R"(,"setup":true)";
    if (each.earlier_run) text += R"(,"earlier":true)";
    if (lacks_records(result)) text += R"(,"incomplete":true)";
    if (result.benchmark) text += fmt::format(R"(,"iterations":{})", result.benchmark->iterations);
    if (!result.findings.empty()) {
      text += R"(,"rules":)" +
              json_list(result.findings, [](const auto& finding) { return inert(finding.rule); });
    }
    if (const auto* base = base_of(each)) text += R"(,"base":)" + attempt_json(*base, payload);
    if (const auto* changes = changes_of(each)) {
      text += R"(,"changes":)" + json_list(*changes, [](const analysis::Change& change) {
                constexpr std::array words{"worse", "better", "unclear"};
                return fmt::format(R"({{"direction":"{}","text":{}}})",
                                   words.at(static_cast<std::size_t>(change.direction)),
                                   inert(change_text(change)));
              });
    }
    return text + "}";
  }

  const results::Catalogue& catalogue_;
  const PageOptions& options_;
  std::map<analysis::CaseKey, const results::Case*> base_;
  os::Strings kernels_;
  std::map<std::string, std::size_t> kernel_numbers_;
};

}  // namespace

Page html_page(const results::Catalogue& catalogue, const PageOptions& options) {
  IndexWriter index(catalogue, options);
  Payload payload(index.attempts(), options.trace_megabytes << 20);
  const auto gap = page_template.find("<!-- data -->");
  Page page{std::string(page_template.substr(0, gap)), payload.problems()};
  page.html += R"(<script type="application/json" id="index">)" +
               index.write(payload, page.problems) + "</script>\n";
  payload.move_into(page.html);
  page.html += page_template.substr(gap);
  return page;
}

}  // namespace gpuharness::report

#pragma once

#include "tool/report/html.hpp"
#include "tool/report/html_payload.hpp"
#include "tool/results/json.hpp"

/// The page's data from line counts, hardware counters and repeats. page/measurements.js describes
/// it.
namespace gpuharness::report {

/// Adds each source file to `payload`. It gives null for a run without line counts.
results::Json coverage_json(const results::Catalogue& catalogue, Payload& payload);

/// Throws as results::read_lines() does.
results::Json costly_lines_json(const results::Attempt& attempt);

results::Json measured_launches_json(const results::Result& result);
results::Json changed_lines_json(const analysis::Change& change);

/// Adds the "key" and the "kernel" by which the page finds a change's row among the verdict's
/// figures.
void add_changed_figure(const analysis::Change& change, results::Json& json);

/// Summarises a benchmark's GPU time for one iteration, over the repetitions in every attempt that
/// passed with whole totals. It gives null if there is none.
results::Json repetition_times_json(const std::vector<results::Result>& attempts);

/// Gives the figures by which `diff` judged a case that has repeats or iterations. They differ from
/// those of any single attempt, so the page cannot derive them from the two that it shows. It gives
/// null for a test with one attempt on each side, and if no figures were compared.
results::Json verdict_figures_json(const analysis::CaseId& id, const PageDiff& diff);

}  // namespace gpuharness::report

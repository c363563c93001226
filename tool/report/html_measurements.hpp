#pragma once

#include "tool/analysis/change.hpp"
#include "tool/report/html_payload.hpp"
#include "tool/results/catalogue.hpp"
#include "tool/results/json.hpp"

/// The page's data from line counts and hardware counters. page/measurements.js describes it.
namespace gpuharness::report {

/// Adds each source file to `payload`. It gives null for a run without line counts.
results::Json coverage_json(const results::Catalogue& catalogue, Payload& payload);

/// Throws as results::read_lines() does.
results::Json costly_lines_json(const results::Attempt& attempt);

results::Json measured_launches_json(const results::Result& result);
results::Json changed_lines_json(const analysis::Change& change);

}  // namespace gpuharness::report

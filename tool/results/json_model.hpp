#pragma once

#include "tool/results/json.hpp"
#include "tool/results/result.hpp"

/// The one definition of how a result and its parts map to JSON. It serves result.json, setup.json,
/// run.json and the report page. docs/result.schema.json must describe every member.
namespace gpuharness::results {

Json result_to_json(const Result& result);
Json run_info_to_json(const RunInfo& run);

/// A member that is missing or null keeps its default, so files of earlier releases can be read.
/// These throw std::exception for a member of the wrong type, or an essential one that is missing.
Result result_from_json(const Json& json);
RunInfo run_info_from_json(const Json& json);

}  // namespace gpuharness::results

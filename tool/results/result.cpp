#include "tool/results/result.hpp"

#include <algorithm>
#include <array>

#include "common/protocol/secrets.hpp"
#include "tool/frameworks/driver.hpp"
#include "tool/frameworks/invocations.hpp"
#include "tool/results/json_model.hpp"

namespace gpuharness::results {
namespace {

/// The order is that of journal::Status.
constexpr std::array status_names{"passed", "failed", "skipped", "crashed", "hung"};

constexpr std::uint64_t largest_batch_in_every_result = 100;

Result without_batch(Result result) {
  os::Strings& arguments = result.invocation.arguments;
  arguments = frameworks::driver_for(result.invocation)
                  .without_batch(std::move(arguments), result.is_setup ? "" : result.ref.name);
  return result;
}

}  // namespace

bool Result::can_run_earlier_cases() const {
  const frameworks::Driver& driver = frameworks::driver_for(invocation);
  return ref.earlier_cases > 0 && driver.cases_of_batch(invocation.arguments).size() >= batch_size;
}

analysis::CaseId Result::case_id() const {
  const os::Path program = os::Path(invocation.program).lexically_normal();
  const std::string file_name = program.filename();
  return {
      file_name,
      protocol::case_name_without_secrets(file_name, ref.name),
      {program.parent_path(), protocol::without_secrets(frameworks::own_arguments(invocation))}};
}

os::Strings Result::kernel_names() const {
  os::Strings names;
  if (fault) {
    names = fault->candidates;
    names.push_back(fault->kernel);
  }
  for (const auto& row : kernels) names.push_back(row.id.name);
  for (const auto& launch : last_launches) names.push_back(launch.kernel);
  for (const auto& finding : findings) names.push_back(finding.kernel);
  std::erase(names, "");
  return names;
}

std::uint64_t Result::iterations() const {
  return benchmark ? std::max<std::uint64_t>(benchmark->iterations, 1) : 1;
}

const char* name_of(journal::Status status) {
  // A damaged journal may hold any number.
  const auto index = static_cast<std::size_t>(status);
  return index < status_names.size() ? status_names[index] : "crashed";
}

journal::Status status_named(const std::string& name) {
  const auto* found = std::find(status_names.begin(), status_names.end(), name);
  if (found == status_names.end()) throw std::runtime_error("unknown status " + json_string(name));
  return static_cast<journal::Status>(found - status_names.begin());
}

std::string to_json(const Result& result) {
  const bool keeps_batch =
      result.batch_size <= largest_batch_in_every_result || result.went_wrong();
  const Json json = keeps_batch ? result_to_json(result) : result_to_json(without_batch(result));
  return json_text(json, 1) + "\n";
}

std::string to_json(const RunInfo& run) { return json_text(run_info_to_json(run), 1) + "\n"; }

Result read_result(const os::Path& file) {
  Result result;
  read_json_file(file, result_format, [&](const Json& json) { result = result_from_json(json); });
  result.is_setup = file.filename() == setup_file_name;
  return result;
}

RunInfo read_run_info(const os::Path& file) {
  RunInfo run;
  read_json_file(file, result_format, [&](const Json& json) { run = run_info_from_json(json); });
  return run;
}

}  // namespace gpuharness::results

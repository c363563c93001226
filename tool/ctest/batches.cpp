#include "tool/ctest/batches.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "common/protocol/ctest_variables.hpp"
#include "tool/ctest/obstacles.hpp"

namespace gpuharness::ctest {
namespace {

using Members = std::vector<const SurveyedTest*>;

/// A batch's filter is one argument, and Linux refuses an argument of more than 128 KiB.
constexpr std::size_t full_filter_bytes = 100'000;

/// The supervisor needs time beyond a case's own to look into a hang and start a new process.
constexpr double spare_seconds_for_each_case = 10;

/// Cases may share a batch if their traits are equal.
using Traits = std::tuple<std::size_t, os::Strings, std::vector<Property>>;

Traits traits_of(const SurveyedTest& test) {
  os::Strings command = test.command;
  std::erase_if(command, [](const std::string& word) {
    return word.starts_with(gtest_filter_flag) || word.starts_with("--gtest_output=");
  });
  std::vector<Property> properties = test.properties;
  std::erase_if(properties, [](const Property& each) {
    return each.name == "DEF_SOURCE_LINE" || each.name == "_BACKTRACE_TRIPLES";
  });
  return {test.discovery, command, properties};
}

std::string usual_name(const Members& members) {
  const std::string& first = members.front()->name;
  return members.size() == 1 ? first : first + ".." + members.back()->name;
}

/// Returns whether a pattern spells out a batch's name, as when it is copied from ctest's output or
/// made by an IDE. A pattern such as `A.*B` that fits the name by chance does not mean the batch.
bool spells_out(std::string pattern, std::string name) {
  std::erase(pattern, '\\');
  std::erase(name, '\\');
  return pattern.find(name) != std::string::npos;
}

os::Strings command_for(const Members& running) {
  os::Strings case_names;
  for (const SurveyedTest* test : running) case_names.push_back(case_run_by(*test).value_or(""));
  const std::string flag(gtest_filter_flag);
  os::Strings command = running.front()->command;
  std::ranges::replace(command, flag + case_names.front(), flag + os::join(case_names, ":"));
  return command;
}

void give_properties(const Members& running, const RunFacts& facts, Batch& batch) {
  batch.properties = {{"ENVIRONMENT", std::string(settings::batch_variable) + "=1"}};
  for (const Property& property : running.front()->properties) {
    // CTest would report the whole batch as skipped, so one skipped case would hide a failed one.
    const bool hides_failures = property.name == "SKIP_REGULAR_EXPRESSION" && running.size() > 1;
    if (!hides_failures) batch.properties.push_back(property);
  }

  const std::string timeout = timeout_of(*running.front(), facts);
  const double seconds = os::to_double(timeout).value_or(0);
  if (seconds == 0) return;
  // The supervisor keeps each case's timeout. CTest's own only guards against a stuck supervisor.
  batch.properties.push_back(
      {"ENVIRONMENT", std::string(protocol::case_timeout_variable) + "=" + timeout});
  const auto each = static_cast<std::uint64_t>(std::ceil(seconds + spare_seconds_for_each_case));
  batch.properties.push_back({"TIMEOUT", std::to_string(each * (running.size() + 1))});
}

Batch batch_that_runs(const Members& running, const Entry& entry, const RunFacts& facts,
                      const std::string& name) {
  Batch batch{.name = {name, name, name},
              .program = running.front()->program,
              .command = command_for(running)};
  give_properties(running, facts, batch);
  for (const SurveyedTest* test : entry.tests) batch.tests.push_back(test->name);
  for (const SurveyedTest* test : running) batch.running.push_back(test->name);
  return batch;
}

}  // namespace

std::vector<Entry> form_entries(const Survey& survey, const RunFacts& facts) {
  struct OpenBatch {
    std::size_t position = 0;
    std::size_t filter_bytes = 0;
  };
  std::map<Traits, OpenBatch> open;
  std::vector<Entry> entries;
  for (const SurveyedTest& test : survey) {
    const auto case_name = test.batch_size > 0 ? case_run_by(test) : std::nullopt;
    const auto obstacle = case_name ? obstacle_to_batching(test, facts) : std::nullopt;
    if (!case_name || obstacle) {
      entries.push_back({.tests = {&test}, .obstacle = obstacle.value_or("")});
      continue;
    }
    const auto [found, is_new] = open.try_emplace(traits_of(test), OpenBatch{entries.size()});
    if (is_new) entries.push_back({.is_batch = true});
    Members& members = entries[found->second.position].tests;
    members.push_back(&test);
    found->second.filter_bytes += case_name->size() + 1;
    if (members.size() == test.batch_size || found->second.filter_bytes > full_filter_bytes) {
      open.erase(found);
    }
  }
  return entries;
}

bool is_selected(const SurveyedTest& test, const CommandLine& command_line) {
  return !test.matches_exclude && (command_line.include.empty() || test.matches_include);
}

Batch make_batch(const Entry& entry, const RunFacts& facts) {
  const CommandLine& line = facts.command_line;
  const std::string whole = usual_name(entry.tests);
  const bool is_several = entry.tests.size() > 1;
  const bool is_included_by_name = is_several && spells_out(line.include, whole);
  const bool is_excluded_by_name = is_several && spells_out(line.exclude, whole);

  Members running = entry.tests;
  std::erase_if(running, [&](const SurveyedTest* test) {
    if (is_excluded_by_name) return false;
    return is_included_by_name ? test->matches_exclude : !is_selected(*test, line);
  });
  const bool must_run = !running.empty();
  if (!must_run) running = entry.tests;

  const std::string usual = is_included_by_name ? whole : usual_name(running);
  Batch batch = batch_that_runs(running, entry, facts, usual);
  if (!must_run) {
    batch.name.if_usual_is_selected = running.front()->name;
  } else if (!is_excluded_by_name) {
    batch.name.if_usual_is_not_selected = running.front()->name;
  }
  return batch;
}

Batch make_rerun_batch(const Entry& entry, const Members& failed, const RunFacts& facts) {
  Members running = failed.empty() ? entry.tests : failed;
  std::erase_if(running, [](const SurveyedTest* test) { return test->matches_exclude; });
  if (running.empty()) running = {entry.tests.front()};
  Batch batch = batch_that_runs(running, entry, facts, usual_name(running));
  batch.name.if_usual_is_not_selected = running.front()->name;
  return batch;
}

}  // namespace gpuharness::ctest

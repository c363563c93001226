#include "tool/ctest/run_record.hpp"

#include <algorithm>
#include <fstream>

#include "common/protocol/packing.hpp"
#include "tool/ctest/test_list.hpp"

namespace gpuharness::ctest {
namespace {

std::map<std::string, AttachedTest> read_attached_tests(const os::Path& file) {
  std::map<std::string, AttachedTest> tests;
  std::ifstream stream(file);
  for (std::string record; std::getline(stream, record, '\x1e');) {
    const os::Strings fields = os::split(record, "\x1f");
    if (fields.size() != 3) continue;
    if (fields[1] == "program") tests[fields[0]].program = fields[2];
    if (fields[1] == "WILL_FAIL") tests[fields[0]].will_fail = fields[2] == "1";
  }
  return tests;
}

}  // namespace

void RecordedRun::count_tests_with_results(const results::Catalogue& catalogue) {
  std::map<std::string, bool> will_fail;
  for (const ListedTest& test : tests_of_enclosing_run()) will_fail[test.name] = test.will_fail;
  if (will_fail.empty()) return;
  for (const auto& entry : catalogue.cases) {
    for (const auto& attempt : entry.attempts) {
      const results::Result result = attempt.result();
      const auto test = will_fail.find(result.origin.ctest_test);
      if (test == will_fail.end()) continue;
      attached_tests.insert({test->first, {result.invocation.program, test->second}});
    }
  }
}

bool is_summarised(const RunFacts& facts) {
  if (facts.command_line.only_lists) return false;
  return std::ranges::any_of(facts.programs, [](const Program& program) {
    return program.settings.profiling() || (program.has_batches && program.settings.allow_batches);
  });
}

std::optional<RunRecord> make_run_record(pid_t ctest, const RunFacts& facts,
                                         const std::vector<Batch>& batches) {
  RunRecord record{ctest};
  for (const Program& program : facts.programs) {
    if (!program.has_batches && !program.settings.profiling()) continue;
    UsedFolder folder = UsedFolder::of(program.settings);
    // This process is not a part of the run yet, so it would give a job of its own.
    if (program.settings.job.empty()) folder.job = facts.run.id;
    folder.summarised = is_summarised(facts);
    if (std::ranges::count(record.folders, folder.dir, &UsedFolder::dir) == 0) {
      record.folders.push_back(folder);
    }
  }
  if (record.folders.empty() || facts.command_line.only_lists) return std::nullopt;
  for (const Batch& batch : batches) {
    record.batches.push_back(
        {{batch.name.usual, batch.name.if_usual_is_not_selected}, batch.running});
  }
  return record;
}

void write_run_record(const settings::CtestRun& run, const RunRecord& record) {
  create_directories(run.notes());
  os::write_file(run.notes() / run_record_file, protocol::pack(record));
}

std::optional<RecordedRun> read_run_record() {
  const auto run = settings::CtestRun::current();
  if (!run) return std::nullopt;
  const os::Path file = run->notes() / run_record_file;
  std::error_code missing;
  const auto start = last_write_time(file, missing);
  if (missing) return std::nullopt;
  // The run's id is the time of its start in microseconds.
  return RecordedRun{protocol::unpack<RunRecord>(os::read_file(file)), start,
                     os::to_unsigned(run->id).value_or(0) / 1000,
                     read_attached_tests(run->notes() / attached_tests_file)};
}

}  // namespace gpuharness::ctest

// Turns off the cases that this process must not run, and fills in the results of those that an
// earlier process ran. GoogleTest itself then writes one summary, report and exit code for the
// whole run. Its public interface allows neither, so this sets the private members that GoogleTest
// sets.
//
// This is a part of gtest_listener.hpp, and likewise has no namespace of its own.

inline std::string full_name(const testing::TestInfo& test) {
  return std::string(test.test_suite_name()) + "." + test.name();
}

class Selection {
 public:
  /// Call it at the start of each iteration, when GoogleTest has shuffled the cases.
  void apply(const testing::UnitTest& program) {
    restore();
    for (int i = 0; i < program.total_test_suite_count(); ++i) {
      const testing::TestSuite& suite = *program.GetTestSuite(i);
      for (int j = 0; j < suite.total_test_count(); ++j) {
        const testing::TestInfo& test = *suite.GetTestInfo(j);
        if (!test.should_run() || gpuharness_wants_case(full_name(test).c_str()) != 0) continue;
        turn_off(member<CaseRuns>(test));
        passed_over_.emplace_back(&suite, &test);
      }
      if (suite.should_run() && suite.test_to_run_count() == 0) turn_off(member<SuiteRuns>(suite));
    }
  }

  /// Call it at the end of an iteration, before any printer or report sees the results.
  void fill_in_earlier_results(const testing::UnitTest& program) {
    for (const auto& entry : passed_over_) {
      const gpuharness_case_result* earlier =
          gpuharness_earlier_result(full_name(*entry.second).c_str());
      if (earlier == nullptr) continue;
      member<SuiteRuns>(*entry.first) = member<CaseRuns>(*entry.second) = true;
      member<SuiteElapsed>(*entry.first) += earlier->elapsed_ms;
      fill(*entry.second->result(), *earlier);
    }
    passed_over_.clear();
    if (const gpuharness_case_result* earlier = gpuharness_earlier_result(""))
      fill(program.ad_hoc_test_result(), *earlier);
  }

 private:
  static void fill(const testing::TestResult& result, const gpuharness_case_result& earlier) {
    for (const auto* part = earlier.parts; part != earlier.parts + earlier.part_count; ++part) {
      member<Parts>(result).emplace_back(static_cast<testing::TestPartResult::Type>(part->type),
                                         part->file, part->line, part->message);
    }
    for (const char* const* entry = earlier.properties; *entry != nullptr; entry += 2) {
      member<Properties>(result).emplace_back(entry[0], entry[1]);
    }
    member<Started>(result) = earlier.start_ms;
    member<Elapsed>(result) = earlier.elapsed_ms;
  }
  void turn_off(bool& flag) {
    flag = false;
    turned_off_.push_back(&flag);
  }

  void restore() {
    for (bool* flag : turned_off_) *flag = true;
    turned_off_.clear();
  }

  std::vector<bool*> turned_off_;
  std::vector<std::pair<const testing::TestSuite*, const testing::TestInfo*>> passed_over_;
};

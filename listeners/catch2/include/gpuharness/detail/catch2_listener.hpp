// The listener for Catch2 3, which serves attached and prebuilt programs alike. It is included
// inside a namespace in which `Catch` is Catch2 itself, or the library's view of a prebuilt one.
// That namespace also has the few functions that catch2_adapter.hpp defines.

/// The number of assertions that passed is kept with a case's result under this name.
constexpr const char* passed_assertions_property = "assertions";

/// Takes the place of a case's body in a process that must not run the case. If an earlier process
/// has run it, this repeats its outcome, so that Catch2's reporters and exit code cover the whole
/// run.
class RecalledCase : public Catch::ITestInvoker {
 public:
  RecalledCase(std::string name, Catch::SourceLineInfo place)
      : name_(std::move(name)), place_(place) {}

  void invoke() const override {
    const gpuharness_case_result* earlier = gpuharness_earlier_result(name_.c_str());
    if (earlier == nullptr) return;
    for (const char* const* entry = earlier->properties; *entry != nullptr; entry += 2) {
      if (std::string(entry[0]) != passed_assertions_property) continue;
      for (auto left = std::stoull(entry[1]); left > 0; --left)
        add_assertion(Catch::ResultWas::Ok, place_, "");
    }
    for (const auto* part = earlier->parts; part != earlier->parts + earlier->part_count; ++part) {
      // The library keeps the file's name to the end of the process, as Catch2 requires.
      const Catch::SourceLineInfo place(part->file, static_cast<std::size_t>(part->line));
      add_assertion(
          part->type == 3 ? Catch::ResultWas::ExplicitSkip : Catch::ResultWas::ExplicitFailure,
          part->line > 0 ? place : place_, part->message);
    }
  }

 private:
  std::string name_;
  Catch::SourceLineInfo place_;
};

/// A test case is one case, with all its sections and generated values.
class Catch2Listener : public Catch::EventListenerBase {
 public:
  using Catch::EventListenerBase::EventListenerBase;

  void testRunStarting(const Catch::TestRunInfo& /*run*/) override {
    gpuharness_begin_program(1);
    // With --abort, a recalled failure stops Catch2 as the real one did.
    const gpuharness_iteration round{0, 1, static_cast<int>(m_config->rngSeed()), 0};
    gpuharness_begin_iteration(&round);
    select_cases();
  }

  void testCaseStarting(const Catch::TestCaseInfo& test) override {
    if (recalled_.count(&test) != 0) return;
    running_ = &test;
    parts_.clear();
    started_ = std::chrono::system_clock::now();
    gpuharness_begin_case(name_of(test).c_str(), test.lineInfo.file,
                          static_cast<int>(test.lineInfo.line));
  }

  void assertionEnded(const Catch::AssertionStats& stats) override {
    if (running_ == nullptr) return;
    const Catch::AssertionResult& result = stats.assertionResult;
    const bool skips = result.getResultType() == Catch::ResultWas::ExplicitSkip;
    if (result.isOk() && !skips) return;
    const Catch::SourceLineInfo place = result.getSourceInfo();
    parts_.push_back({skips ? 3 : 1, place.file, static_cast<int>(place.line), message_of(result)});
    if (skips || running_->okToFail()) return;
    const bool is_fatal = result.getExpressionInMacro().compare(0, 7, "REQUIRE") == 0;
    (is_fatal ? gpuharness_note_fatal_failure : gpuharness_note_failure)(
        place.file, static_cast<int>(place.line), parts_.back().message.c_str());
  }

  /// Catch2 goes on to close the case and the run from its signal handler, and then dies of the
  /// signal. The supervisor is to see a crash.
  void fatalErrorEncountered(Catch::StringRef /*error*/) override {
    running_ = nullptr;
    is_dying_ = true;
  }

  void testCaseEnded(const Catch::TestCaseStats& stats) override {
    if (std::exchange(running_, nullptr) == nullptr) return;
    const std::chrono::duration<double> elapsed = std::chrono::system_clock::now() - started_;
    const gpuharness_verdict verdict = end_case(stats.totals, elapsed.count());
    if (verdict.failure_message != nullptr) fail(stats, verdict.failure_message, elapsed.count());
  }

  void testRunEnded(const Catch::TestRunStats& stats) override {
    if (is_dying_) return;
    auto& cases = const_cast<Catch::Counts&>(stats.totals.testCases);
    cases.passed -= failed_after_passing_;
    cases.skipped -= failed_after_skipping_;
    cases.failed += failed_after_passing_ + failed_after_skipping_;
    gpuharness_earlier_result("");
  }

 private:
  struct Part {
    int type;
    const char* file;
    int line;
    std::string message;
  };

  /// Catch2 lets cases share a name if their tags or classes differ.
  void name_cases(const std::vector<Catch::TestCaseHandle>& all) {
    std::map<std::string, std::vector<const Catch::TestCaseInfo*>> by_name;
    for (const auto& test : all)
      by_name[test.getTestCaseInfo().name].push_back(&test.getTestCaseInfo());
    for (const auto& entry : by_name) {
      if (entry.second.size() == 1) continue;
      for (const Catch::TestCaseInfo* test : entry.second) {
        const std::string fixture(test->className);
        longer_names_[test] =
            (fixture.empty() ? "" : fixture + "::") + test->name + " " + test->tagsAsString();
      }
    }
  }

  const std::string& name_of(const Catch::TestCaseInfo& test) const {
    const auto found = longer_names_.find(&test);
    return found != longer_names_.end() ? found->second : test.name;
  }

  /// Catch2 picks the cases to run from this list as soon as this event is over.
  void select_cases() {
    auto& all =
        const_cast<std::vector<Catch::TestCaseHandle>&>(Catch::getAllTestCasesSorted(*m_config));
    name_cases(all);
    std::set<const Catch::TestCaseInfo*> left_out;
    for (const auto& test : Catch::filterTests(all, m_config->testSpec(), *m_config)) {
      const Catch::TestCaseInfo& info = test.getTestCaseInfo();
      const char* name = name_of(info).c_str();
      if (gpuharness_wants_case(name) != 0) continue;
      recalled_[&info] = std::make_unique<RecalledCase>(name, info.lineInfo);
      if (gpuharness_earlier_result(name) == nullptr) left_out.insert(&info);
    }
    // Removing cases would change the shards, and Catch2 would fill an empty list again.
    if (m_config->shardCount() > 1 || left_out.size() == all.size()) left_out.clear();
    std::vector<Catch::TestCaseHandle> kept;
    for (const auto& test : all) {
      auto* info = const_cast<Catch::TestCaseInfo*>(&test.getTestCaseInfo());
      const auto recalled = recalled_.find(info);
      if (left_out.count(info) != 0) continue;
      kept.push_back(
          recalled == recalled_.end() ? test : Catch::TestCaseHandle(info, recalled->second.get()));
    }
    all = std::move(kept);
  }

  gpuharness_verdict end_case(const Catch::Totals& totals, double seconds) const {
    std::vector<gpuharness_result_part> parts;
    parts.reserve(parts_.size());
    for (const Part& part : parts_)
      parts.push_back({part.type, part.file, part.line, part.message.c_str()});
    const std::string passed = std::to_string(totals.assertions.passed);
    const char* const properties[] = {passed_assertions_property, passed.c_str(), nullptr};
    const gpuharness_case_result result{parts.data(), static_cast<int>(parts.size()), properties, 0,
                                        static_cast<long long>(seconds * 1000)};
    if (totals.testCases.failed > 0) return gpuharness_end_case(GPUHARNESS_FAILED, &result);
    return gpuharness_end_case(
        totals.testCases.skipped > 0 ? GPUHARNESS_SKIPPED : GPUHARNESS_PASSED, &result);
  }

  /// Only now is it known that the case has had its last run. Listeners hear of its end before the
  /// reporters do, so the reporters can still be shown one more run, in which it fails.
  void fail(const Catch::TestCaseStats& stats, const char* message, double seconds) {
    const Catch::TestCaseInfo& test = *stats.testInfo;
    auto& totals = const_cast<Catch::Totals&>(stats.totals);
    Catch::Counts failure{};
    failure.failed = 1;
    ++totals.assertions.failed;
    failed_after_passing_ += std::exchange(totals.testCases.passed, 0);
    failed_after_skipping_ += std::exchange(totals.testCases.skipped, 0);
    totals.testCases.failed = 1;

    auto& reporters = all_reporters();
    reporters.testCasePartialStarting(test, 0);
    reporters.sectionStarting(Catch::SectionInfo(test.lineInfo, test.name));
    add_assertion(Catch::ResultWas::ExplicitFailure, test.lineInfo, message);
    reporters.sectionEnded(
        Catch::SectionStats(Catch::SectionInfo(test.lineInfo, test.name), failure, seconds, false));
    reporters.testCasePartialEnded(stats, 0);
  }

  /// The words are those of Catch2's console reporter.
  static std::string message_of(const Catch::AssertionResult& result) {
    std::string text(result.getMessage());
    if (!result.hasExpression()) return text;
    return result.getExpressionInMacro() + "\nwith expansion:\n  " +
           result.getExpandedExpression() + (text.empty() ? "" : "\n" + text);
  }

  std::map<const Catch::TestCaseInfo*, std::string> longer_names_;
  std::map<const Catch::TestCaseInfo*, std::unique_ptr<RecalledCase>> recalled_;
  const Catch::TestCaseInfo* running_ = nullptr;
  std::vector<Part> parts_;
  std::chrono::system_clock::time_point started_;
  std::uint64_t failed_after_passing_ = 0;
  std::uint64_t failed_after_skipping_ = 0;
  bool is_dying_ = false;
};

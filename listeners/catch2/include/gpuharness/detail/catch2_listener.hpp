// The listener for Catch2 3, which serves attached and prebuilt programs alike. It is included
// inside a namespace in which `Catch` is Catch2 itself, or the library's view of a prebuilt one.
// That namespace also has the few functions that catch2_adapter.hpp defines.

/// A case's result keeps these two counts. Any further parts are failures that the harness has
/// added.
constexpr const char* passed_assertions_property = "assertions";
constexpr const char* own_parts_property = "parts";

/// Takes the place of a case's body in a process that must not run the case. If an earlier process
/// has run it, this repeats its outcome, so that Catch2's reporters and exit code cover the whole
/// run.
class RecalledCase : public Catch::ITestInvoker {
 public:
  /// `earlier` may be null. The library keeps its texts to the end of the process.
  RecalledCase(const gpuharness_case_result* earlier, Catch::SourceLineInfo place) : place_(place) {
    if (earlier == nullptr) return;
    int own_parts = 0;
    for (const char* const* entry = earlier->properties; *entry != nullptr; entry += 2) {
      if (std::string(entry[0]) == passed_assertions_property) passed_ = std::stoull(entry[1]);
      if (std::string(entry[0]) == own_parts_property) own_parts = std::stoi(entry[1]);
    }
    for (int i = 0; i < earlier->part_count; ++i) {
      const gpuharness_result_part& part = earlier->parts[i];
      if (i < own_parts || part.type == GPUHARNESS_PART_SKIP) {
        parts_.push_back(part);
      } else if (part.type != GPUHARNESS_PART_SUCCESS) {
        added_failure_ += (added_failure_.empty() ? "" : "\n") + std::string(part.message);
      }
    }
  }

  void invoke() const override {
    for (auto left = passed_; left > 0; --left) add_assertion(Catch::ResultWas::Ok, place_, "");
    for (const gpuharness_result_part& part : parts_) {
      const Catch::SourceLineInfo place(part.file, static_cast<std::size_t>(part.line));
      add_assertion(part.type == GPUHARNESS_PART_SKIP ? Catch::ResultWas::ExplicitSkip
                                                      : Catch::ResultWas::ExplicitFailure,
                    part.line > 0 ? place : place_, part.message);
    }
  }

  /// It is not among the assertions, because a tag such as [!mayfail] would excuse it there.
  const std::string& added_failure() const { return added_failure_; }

 private:
  Catch::SourceLineInfo place_;
  std::uint64_t passed_ = 0;
  std::vector<gpuharness_result_part> parts_;
  std::string added_failure_;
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
    parts_.push_back({skips ? GPUHARNESS_PART_SKIP : GPUHARNESS_PART_FAILURE, place.file,
                      static_cast<int>(place.line), message_of(result)});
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
    const auto recalled = recalled_.find(stats.testInfo);
    if (recalled != recalled_.end() && !recalled->second->added_failure().empty())
      fail(stats, recalled->second->added_failure().c_str(), 0);
    if (std::exchange(running_, nullptr) == nullptr) return;
    const std::chrono::duration<double> elapsed = std::chrono::system_clock::now() - started_;
    const gpuharness_verdict verdict = end_case(stats, elapsed.count());
    if (verdict.failure_message != nullptr) fail(stats, verdict.failure_message, elapsed.count());
  }

  void testRunEnded(const Catch::TestRunStats& stats) override {
    if (is_dying_) return;
    auto& cases = const_cast<Catch::Counts&>(stats.totals.testCases);
    cases.passed -= overruled_.passed;
    cases.skipped -= overruled_.skipped;
    cases.failedButOk -= overruled_.failedButOk;
    cases.failed += overruled_.passed + overruled_.skipped + overruled_.failedButOk;
    const_cast<Catch::Counts&>(stats.totals.assertions).failed += excused_failures_;
    const_cast<Catch::Counts&>(stats.totals.assertions).failedButOk -= excused_failures_;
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
      const gpuharness_case_result* earlier = gpuharness_earlier_result(name);
      recalled_[&info] = std::make_unique<RecalledCase>(earlier, info.lineInfo);
      if (earlier == nullptr) left_out.insert(&info);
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

  gpuharness_verdict end_case(const Catch::TestCaseStats& stats, double seconds) const {
    const Catch::Totals& totals = stats.totals;
    std::vector<gpuharness_result_part> parts;
    parts.reserve(parts_.size() + 1);
    for (const Part& part : parts_)
      parts.push_back({part.type, part.file, part.line, part.message.c_str()});
    const std::string passed = std::to_string(totals.assertions.passed);
    const std::string own_parts = std::to_string(parts.size());
    const char* const properties[] = {passed_assertions_property, passed.c_str(),
                                      own_parts_property, own_parts.c_str(), nullptr};
    if (totals.testCases.failed > 0 && parts.empty()) {
      const Catch::SourceLineInfo place = stats.testInfo->lineInfo;
      const char* why = stats.testInfo->okToFail()
                            ? "The case passed, but is tagged [!shouldfail]."
                            : "Catch2 failed the case, although no assertion of it failed.";
      gpuharness_note_failure(place.file, static_cast<int>(place.line), why);
      // Catch2 fails a tagged case again when it is recalled, so that needs no failure.
      parts.push_back({stats.testInfo->okToFail() ? 0 : 1, place.file, 0, why});
    }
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
    overruled_.passed += std::exchange(totals.testCases.passed, 0);
    overruled_.skipped += std::exchange(totals.testCases.skipped, 0);
    overruled_.failedButOk += std::exchange(totals.testCases.failedButOk, 0);
    if (test.okToFail()) ++excused_failures_;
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
  Catch::Counts
      overruled_{};  ///< What Catch2 has counted the cases as that the harness has failed.
  std::uint64_t excused_failures_ = 0;
  bool is_dying_ = false;
};

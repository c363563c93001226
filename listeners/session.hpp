#pragma once

#include <atomic>
#include <gpuharness/detail/runtime.hpp>
#include <optional>
#include <string>
#include <vector>

#include "common/protocol/passes.hpp"
#include "debughooks/supervisor_link.hpp"
#include "listeners/gtest/case_picker.hpp"

namespace gpuharness::listeners {

/// The harness inside a test process: divides its life into scopes and talks to the supervisor.
/// It is never destroyed, since it has work to do in exit handlers.
class Session {
 public:
  /// Null before start-up, in a listing, and in a forked child.
  static Session* current();

  /// Decides what this process is: plain, supervised, a replay, or about to become a supervisor.
  static void start(const std::string& framework, const os::Variables& defaults);

  /// As detail::start_unattached.
  static void start_unattached(bool only_replay);

  bool is_supervised() const { return supervisor_ != nullptr; }
  const settings::Settings& settings() const { return settings_; }
  const protocol::BenchmarkPass& benchmark_pass() const { return pass_; }
  CasePicker& picker() { return picker_; }

  /// How long the device may take to finish a case's work.
  os::Seconds wait_limit() const;

  void begin_program();
  void begin_iteration(const detail::Iteration& iteration);
  void begin_suite(const std::string& name);
  void end_suite();
  void begin_case(const detail::Case& test);
  detail::Verdict end_case(journal::Status status, const detail::Outcome& outcome);
  void begin_loop(const std::string& benchmark);
  void end_loop(journal::Status status, std::uint64_t iterations, std::uint64_t loop_ns);
  void note_failure(const char* file, int line, const char* message, bool is_break_request);

 private:
  explicit Session(settings::Settings settings) : settings_(std::move(settings)) {}

  static Session& create(const std::string& framework, const os::Variables& settings_text);
  void join(const os::Variables& settings_text);
  void replay(const protocol::ReplayRequest& plan);
  void open_journal(const std::string& path);
  void start_capture();
  void stand_down(const std::string& why);
  void begin_scope(journal::ScopeBegin begin);
  void begin_setup(const std::string& name);
  void open_case(const detail::Case& test, journal::ScopeKind kind);
  journal::ScopeId close_case(journal::ScopeEnd end, const std::string& next_setup);
  void end_setup(protocol::Phase next, const std::string& name);
  static void at_exit(int status, void* session);

  settings::Settings settings_;
  std::string framework_ = protocol::framework::gtest;
  debughooks::SupervisorLink* supervisor_ = nullptr;
  bool is_replay_ = false;
  CasePicker picker_;
  protocol::BenchmarkPass pass_;
  journal::ScopeKind setup_kind_ = journal::ScopeKind::setup;
  std::string unavailable_;
  bool has_deadline_ = false;
  bool device_stays_busy_ = false;
  bool fault_reported_ = false;

  detail::Iteration iteration_{};
  std::uint64_t scope_began_at_ = 0;
  int first_seed_ = 0;
  std::string suite_;
  std::string case_;
  std::atomic<bool> in_case_{false};
  std::atomic<bool> judged_{false};
  protocol::Verdict verdict_;
  std::vector<const char*> properties_;
};

}  // namespace gpuharness::listeners

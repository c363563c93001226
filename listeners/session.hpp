#pragma once

#include <atomic>
#include <gpuharness/detail/runtime.hpp>
#include <optional>
#include <string>
#include <vector>

#include "debughooks/supervisor_link.hpp"

namespace gpuharness::listeners {

/// The harness inside a test process: divides its life into scopes and talks to the supervisor.
/// It is never destroyed, since it has work to do in exit handlers.
class Session {
 public:
  /// Null before start-up, in a listing, and in a forked child.
  static Session* current();

  /// Decides what this process is: plain, supervised, a replay, or about to become a supervisor.
  static void start(config::Framework framework, const os::Variables& defaults);

  void begin_program() const;
  void begin_setup(const std::string& name);
  void begin_case(const detail::Case& test);
  detail::Verdict end_case(trace::Status status, const std::string& next_setup);
  void note_failure(const char* file, int line, const char* message, bool by_hand);
  bool wants_case(const std::string& name, int iteration);

 private:
  explicit Session(config::Settings settings) : settings_(std::move(settings)) {}

  void join(config::Framework framework, const os::Variables& settings_text);
  void replay(const std::string& plan_file);
  void open_journal(const std::string& path);
  void start_capture();
  void stand_down(const std::string& why);
  void begin_scope(trace::ScopeBegin begin);
  void end_scope(trace::Status status);
  bool is_replay_target(const std::string& name, int iteration) const;
  static void at_exit(int status, void* session);

  config::Settings settings_;
  debughooks::SupervisorLink* supervisor_ = nullptr;
  std::optional<protocol::Plan> plan_;
  std::string unavailable_;
  bool past_target_ = false;
  std::optional<std::uint32_t> first_seed_;
  std::atomic<bool> in_case_{false};
  std::atomic<bool> judged_{false};
  protocol::Verdict verdict_;
  std::vector<const char*> properties_;
};

}  // namespace gpuharness::listeners

#pragma once

#include <gpuharness/adapter.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/protocol/passes.hpp"
#include "debughooks/launch_stop.hpp"
#include "debughooks/watchdog.hpp"
#include "harness/capture/capture.hpp"
#include "listeners/session/case_picker.hpp"
#include "listeners/session/ctest_resources.hpp"

namespace gpuharness::listeners {

class TimedLoops;

/// What counts as one case in this process.
enum class Unit { cases, timed_loops, whole_program };

/// The root of all of the harness's state in a test process. It divides the life of the process
/// into scopes as the adapter reports them, and talks to the supervisor.
///
/// A new session is plain: it records nothing and touches no global state, until join_supervisor()
/// or start_replay() is called. From then on it must never be destroyed.
class Session {
 public:
  Session(std::string framework, Unit unit, settings::Settings settings);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  // These start the session. They are in session_setup.cpp, and throw std::exception.

  /// Introduces the process to its supervisor, and starts whatever the settings ask for.
  void join_supervisor(std::unique_ptr<debughooks::SupervisorLink> supervisor,
                       const os::Variables& settings_text);
  void start_replay(const protocol::ReplayRequest& request);
  /// Does nothing unless ctest has asked how much GPU memory this test needs.
  void start_measuring_memory_need();
  /// CUDA has started before the session. Call it before join_supervisor() or start_replay(), which
  /// then say what that costs.
  void note_late_start() { started_late_ = true; }
  /// The supervisor has started this process under compute-sanitizer, which writes to `log`.
  void note_sanitizer(os::Path log) { sanitizer_log_ = std::move(log); }
  /// Prints that the harness is blind to something, and notes that in every result from now on.
  void say_what_is_missed(const std::string& text);
  /// Says why nothing is being recorded, and lets the program run on without a supervisor.
  void stand_down(const std::string& why);

  /// Implements gpuharness_worker_launcher.
  const char* const* delegate_to_workers(const std::string& lost_cases);

  // The adapter's calls arrive at these.

  void begin_program();
  void begin_iteration(const gpuharness_iteration& iteration);
  bool wants_case(const std::string& name);
  void end_iteration();
  void begin_suite(const std::string& name);
  void end_suite();
  void begin_case(const std::string& name, const char* file = nullptr, int line = 0);
  gpuharness_verdict end_case(journal::Status status, const gpuharness_case_result& result);
  void note_failure(const char* file, int line, const char* message, bool is_fatal = false);
  void request_break();

  /// Call it before CUPTI is started for a region. It may have the case run again without the warp
  /// delays or the line counts that keep its records out.
  void make_room_for_cupti();

  // TimedLoops calls these two for each run of a benchmark's loop.

  void begin_loop(const std::string& benchmark);
  void end_loop(journal::Status status, std::uint64_t iterations, std::uint64_t loop_ns);

  /// Ends the last scope. `status` is the argument of exit().
  void end_process(int status);
  /// A child shares its parent's journal and cannot use its CUDA contexts, so it must record
  /// nothing.
  void stop_in_forked_child();

  /// How long the device may take to finish the work that a case has left running.
  os::Seconds wait_limit() const;

  /// Whether the current iteration has cases still to begin, or a failure that the framework has
  /// yet to turn into an exit code.
  bool round_is_unsettled() const { return cases_left_ > 0 || round_has_failure_; }

  /// Whether the session has touched no global state, and so may be destroyed.
  bool is_plain() const;

  bool is_supervised() const { return supervisor_ != nullptr; }
  bool is_replay() const { return is_replay_; }
  Unit unit() const { return unit_; }
  const settings::Settings& settings() const { return settings_; }
  const protocol::BenchmarkPass& benchmark_pass() const { return benchmark_pass_; }
  intercept::ProcessState& process() { return process_; }
  capture::Capture& capture() { return capture_; }
  CasePicker& picker() { return picker_; }
  TimedLoops& timed_loops();

 private:
  void open_journal(const std::string& path);
  void open_supervisors_journal(const protocol::Welcome& welcome);
  void start_recording();
  void start_shaking();
  void start_sampling_launches();
  void ask_for_restart(const os::Variables& variables, const std::string& why);
  void start_profiling();
  void start_intercepting();
  void report_not_recording(const std::string& why);

  // These and delegate_to_workers() are in session_children.cpp.
  void invite_children(const protocol::Welcome& welcome, const os::Variables& settings_text);
  void answer_flush_requests();
  static void end_replay_of_parent();

  bool reports_scopes() const { return process_.journal.is_open() || lacks_journal_; }
  void begin_scope(journal::ScopeBegin begin);
  void end_scope(journal::ScopeEnd end);
  void begin_setup_scope(const std::string& name);
  void end_setup_scope(protocol::Phase next, const std::string& name);
  void begin_case_scope(const std::string& name, const char* file, int line);
  journal::ScopeId end_case_scope(journal::ScopeEnd end, const std::string& next_setup);
  void record_failure(journal::Failure failure, const std::string& cause);

  const std::string framework_;
  const Unit unit_;
  settings::Settings settings_;

  intercept::ProcessState process_;
  capture::Capture capture_{process_};
  debughooks::Watchdog watchdog_;
  debughooks::StopAfterFailure* live_stop_ = nullptr;  ///< In the chain, if debugging is on.
  std::unique_ptr<debughooks::SupervisorLink> supervisor_;
  /// In the child of a case, this takes the place of `supervisor_`.
  std::unique_ptr<debughooks::SupervisorLink> childs_link_;
  std::mutex ending_;  ///< A child's helper thread must not flush while the process ends.
  bool has_ended_ = false;
  os::Strings worker_launcher_;
  std::vector<char*> worker_launcher_words_;
  std::optional<MemoryNeedMeter> memory_need_;
  CasePicker picker_;
  protocol::BenchmarkPass benchmark_pass_;
  std::unique_ptr<TimedLoops> timed_loops_;
  std::once_flag timed_loops_made_;

  bool is_replay_ = false;
  std::string child_request_;  ///< As in the replay's request.
  std::optional<os::Path> sanitizer_log_;
  /// No journal could be written, so the messages are all that the supervisor gets.
  bool lacks_journal_ = false;
  bool said_cases_are_left_out_ = false;
  bool started_late_ = false;
  bool has_deadline_ = false;
  std::string why_not_recording_;
  bool setup_left_device_busy_ = false;
  bool fault_reported_ = false;

  gpuharness_iteration iteration_{};
  int first_seed_ = 0;
  std::size_t cases_left_ = 0;
  bool round_has_failure_ = false;
  bool in_suite_ = false;
  std::string suite_;
  std::string case_;
  std::uint64_t scope_began_at_ = 0;
  std::atomic<bool> in_case_{false};

  /// The latest verdict, which owns the texts that end_case() has handed out.
  protocol::Verdict verdict_;
  std::vector<const char*> verdict_properties_;
  /// The adapter is about to report the verdict's failure message as a failure of the case.
  std::atomic<bool> expects_verdict_echo_{false};
};

}  // namespace gpuharness::listeners

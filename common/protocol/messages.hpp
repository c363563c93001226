#pragma once

#include <cstdint>
#include <string>

#include "common/journal/records.hpp"
#include "common/os/channel.hpp"
#include "common/os/stack.hpp"
#include "common/protocol/invocation.hpp"
#include "common/protocol/variables.hpp"
#include "common/protocol/version.hpp"

/// The messages between a test process and its supervisor. They say where the process stands and
/// what it is to do next. What it did on the GPU goes through the journal instead.
/// docs/architecture.md shows the sequence for a failing case.
namespace gpuharness::protocol {

enum class Kind : char {
  hello,
  iteration_began,
  case_selected,
  iteration_ended,
  phase_began,
  case_ended,
  faulted,
  stop_request,
  paused,
  failed_outside_case,
  restart_request,
  delegating,
  collect_children,
  flush_request,
  reply,
};

/// One failure or skip of a case, as the framework reported it.
struct ResultPart {
  enum class Type : int { success, failure, fatal_failure, skip };
  Type type = Type::failure;
  std::string file;
  int line = -1;
  std::string message;
  void fields(auto& visit) { visit(type, file, line, message); }
};

/// Everything that the framework needs in order to report a case without running it.
struct CaseResult {
  std::string name;
  std::vector<ResultPart> parts;
  os::Strings properties;  ///< Names and values in turn.
  std::int64_t start_ms = 0;
  std::int64_t elapsed_ms = 0;
  void fields(auto& visit) { visit(name, parts, properties, start_ms, elapsed_ms); }
};

/// In pytest, each case is a suite of its own.
inline bool is_in_suite(const std::string& case_name, const std::string& suite) {
  return case_name == suite || case_name.starts_with(suite + ".");
}

/// What earlier processes of the run have already done, after one of them ended early. It applies
/// to the first iteration of the new process.
struct Resume {
  bool resumed = false;
  int iterations = 1;         ///< How many are left, with the one that was interrupted.
  bool summary_only = false;  ///< Run no case, and only print the framework's summary.
  std::vector<CaseResult> cases;
  /// Suites whose set-up ended a process. Each result stands for all cases of its suite.
  std::vector<CaseResult> suites;
  CaseResult outside_cases;  ///< Failures that belong to no case, such as those of a tear-down.
  os::Strings selected;      ///< All cases of the run, in the order in which they were asked about.
  void fields(auto& visit) {
    visit(resumed, iterations, summary_only, cases, suites, outside_cases, selected);
  }
};

/// The counters that one benchmark's row gains. All but the peak are per iteration.
struct Counters {
  std::string benchmark;
  double gpu_time = 0;
  double kernels = 0;
  double copied_bytes = 0;
  double peak_device_bytes = 0;
  void fields(auto& visit) { visit(benchmark, gpu_time, kernels, copied_bytes, peak_device_bytes); }
};

/// A benchmark program runs twice. The capture pass runs each benchmark briefly under CUPTI, and
/// the timing pass then runs as the user asked, without CUPTI.
struct BenchmarkPass {
  bool timing = false;
  os::Strings names;               ///< All benchmarks, as the program lists them.
  std::vector<Counters> counters;  ///< What the capture pass measured.
  /// The benchmarks that failed in the capture pass, which the timing pass need not report again.
  os::Strings failed;
  void fields(auto& visit) { visit(timing, names, counters, failed); }
};

/// The first message of a test process. The supervisor answers with Welcome.
struct Hello {
  static constexpr Kind kind = Kind::hello;
  Invocation invocation;
  os::Variables settings;  ///< The project's defaults and the environment together, as text.
  /// The process is an MPI rank. No second process could take its place among the other ranks.
  bool in_mpi_job = false;
  pid_t pid = 0;
  void fields(auto& visit) { visit(invocation, settings, in_mpi_job, pid); }
};

struct Welcome {
  static constexpr Kind kind = Kind::reply;
  std::string journal;        ///< The file that the process is to record into.
  std::string problem;        ///< If it is not empty, it says why there is no journal.
  bool has_deadline = false;  ///< The supervisor watches for hangs, so the watchdog must run.
  Resume resume;
  BenchmarkPass pass;
  /// The name under which the supervisor listens, should the program close the harness's sockets.
  std::string listener;
  /// The process is a child of a case. It sends nothing further, and answers each FlushRequest.
  bool is_child = false;
  /// The name under which the supervisor listens for this process's children, if it is to tell
  /// them.
  std::string child_listener;
  std::string child_preload;  ///< The library that its children need in order to be shaken.
  void fields(auto& visit) {
    visit(journal, problem, has_deadline, resume, pass, listener, is_child, child_listener,
          child_preload);
  }
};

/// The framework begins a round of all selected cases. There is no answer.
struct IterationBegan {
  static constexpr Kind kind = Kind::iteration_began;
  int iteration = 0;
  int iterations = 1;  ///< Negative if the rounds go on for ever.
  std::uint32_t seed = 0;
  bool stops_at_failure = false;
  void fields(auto& visit) { visit(iteration, iterations, seed, stops_at_failure); }
};

/// The run is to include this case. The run's first process sends one of these for each case, in
/// its first iteration and before any set-up. There is no answer.
struct CaseSelected {
  static constexpr Kind kind = Kind::case_selected;
  std::string name;
  void fields(auto& visit) { visit(name); }
};

/// The framework has come to the end of a round, and is about to print its summary. There is no
/// answer.
struct IterationEnded {
  static constexpr Kind kind = Kind::iteration_ended;
  void fields(auto& /*visit*/) {}
};

enum class Phase { program, suite_set_up, test, suite_tear_down };

/// The process enters a suite's set-up, a case, or the code outside all suites. There is no answer.
/// A suite's tear-down needs no such message, because it begins with CaseEnded.
struct PhaseBegan {
  static constexpr Kind kind = Kind::phase_began;
  Phase phase = Phase::program;
  std::string name;
  void fields(auto& visit) { visit(phase, name); }
};

/// A case has ended, and its records are in the journal. The supervisor answers with Verdict once
/// the result is made and any debugger has closed. After a device fault it kills the process
/// instead.
struct CaseEnded {
  static constexpr Kind kind = Kind::case_ended;
  journal::ScopeId scope = 0;
  CaseResult outcome;
  void fields(auto& visit) { visit(scope, outcome); }
};

struct Verdict {
  static constexpr Kind kind = Kind::reply;
  /// If it is not empty, the case must fail with this message, although its assertions may have
  /// held.
  std::string failure_message;
  os::Variables properties;  ///< To be added to the framework's own report of the case.
  void fields(auto& visit) { visit(failure_message, properties); }
};

/// An answer that says only that the test process may go on.
struct Ack {
  static constexpr Kind kind = Kind::reply;
  void fields(auto& /*visit*/) {}
};

/// The device faulted outside a case. The supervisor answers with Ack or kills the process.
struct Faulted {
  static constexpr Kind kind = Kind::faulted;
  void fields(auto& /*visit*/) {}
};

/// An assertion of a set-up or tear-down has failed. The journal has the details, but it may be
/// full or missing. There is no answer.
struct FailedOutsideCase {
  static constexpr Kind kind = Kind::failed_outside_case;
  void fields(auto& /*visit*/) {}
};

/// The program is about to do something that shaking would break. The supervisor kills the process,
/// and runs its current case and the remaining ones in a new process with these variables. If it
/// cannot, it answers with Ack.
struct RestartRequest {
  static constexpr Kind kind = Kind::restart_request;
  os::Variables variables;
  std::string why;  ///< It completes a sentence that ends in "because".
  void fields(auto& visit) { visit(variables, why); }
};

/// The process runs no cases, but hands them out to workers that have supervisors of their own.
struct Delegating {
  static constexpr Kind kind = Kind::delegating;
  void fields(auto& /*visit*/) {}
};

/// The answer to Delegating.
struct WorkersJob {
  static constexpr Kind kind = Kind::reply;
  std::string command_id;  ///< The value for settings::command_id_variable.
  void fields(auto& visit) { visit(command_id); }
};

/// A scope is about to end, and the journal says that the process has children. The supervisor
/// gives their records so far to that scope, and answers with Ack.
struct CollectChildren {
  static constexpr Kind kind = Kind::collect_children;
  journal::ScopeId scope = 0;
  void fields(auto& visit) { visit(scope); }
};

/// The supervisor sends this to a child, which waits for its GPU work, writes the records of that
/// work and answers with Ack.
struct FlushRequest {
  static constexpr Kind kind = Kind::flush_request;
  static constexpr os::Seconds longest_wait{1};
  void fields(auto& /*visit*/) {}
};

/// The process is holding a launch and asks for a debugger. It goes on when the debugger sets the
/// int at `ready_address`, or at Ack, which comes when the debugger has closed or could not open.
struct StopRequest {
  static constexpr Kind kind = Kind::stop_request;
  std::uint64_t launch = 0;
  std::string case_name;
  std::string kernel;     ///< The demangled name.
  std::string why;        ///< Such as "the first launch after the failure at a.cu:9".
  std::string arguments;  ///< Lines that describe the launch's arguments.
  std::uint64_t ready_address = 0;
  void fields(auto& visit) { visit(launch, case_name, kernel, why, arguments, ready_address); }
};

/// Tells the user in which launch a debugger stops, and why that one was chosen.
inline std::string describe_stop(std::uint64_t launch, const std::string& case_name,
                                 const std::string& kernel, const std::string& why) {
  return "launch " + std::to_string(launch) + " of " + case_name + ", " + kernel + ": " + why;
}

/// The process is holding a launch until an IDE attaches, so it is not hung. There is no answer.
struct Paused {
  static constexpr Kind kind = Kind::paused;
  void fields(auto& /*visit*/) {}
};

/// The supervisor announces a hang deadline with any message on a second socket, and this is the
/// watchdog's answer. The records have been flushed, and the case's thread will not run again.
struct HangEvidence {
  static constexpr Kind kind = Kind::reply;
  os::Stack stack;                ///< The stack of the case's thread.
  bool waits_for_device = false;  ///< The library was waiting for the work of a scope to finish.
  void fields(auto& visit) { visit(stack, waits_for_device); }
};

/// Returns false if the other process is gone.
template <class Message>
bool send(const os::Channel& channel, const Message& message) {
  return channel.send(version_mark() + static_cast<char>(Message::kind) + pack(message));
}

/// Throws VersionMismatch, as does decode().
inline Kind kind_of(std::string_view bytes) {
  return static_cast<Kind>(after_version_mark(bytes).at(0));
}

template <class Message>
Message decode(std::string_view bytes) {
  return unpack<Message>(after_version_mark(bytes).substr(1));
}

}  // namespace gpuharness::protocol

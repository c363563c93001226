#pragma once

#include <cstdint>
#include <string>

#include "common/journal/records.hpp"
#include "common/os/channel.hpp"
#include "common/os/stack.hpp"
#include "common/protocol/invocation.hpp"
#include "common/protocol/packing.hpp"

/// What a test process and its supervisor say to each other. Records go through the journal.
namespace gpuharness::protocol {

/// "PID:FD:FD", valid only for a child of that pid. Any other process gets a supervisor of its own.
constexpr const char* supervisor_variable = "GPUHARNESS_INTERNAL_SUPERVISOR";

/// The path of a packed Plan. A process that finds it is a replay and has no supervisor.
constexpr const char* plan_variable = "GPUHARNESS_INTERNAL_PLAN";

/// The name under which `gpuharness run` listens for a program that is not attached, and, with the
/// suffix, for that program's second socket.
constexpr const char* listener_variable = "GPUHARNESS_INTERNAL_LISTENER";
constexpr const char* alarm_suffix = "-alarm";

/// What CUDA and NVTX load into such a program, and what is preloaded into a replay of it.
constexpr const char* injection_library = "libgpuharness_injection.so";
inline constexpr std::array injection_variables{"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"};

enum class Kind : char {
  hello,
  iteration_began,
  phase_began,
  case_ended,
  faulted,
  stop_request,
  paused,
  reply,
};

/// A failure or skip, as the framework reported it.
struct Part {
  enum class Type : int { success, failure, fatal_failure, skip };
  Type type = Type::failure;
  std::string file;
  int line = -1;
  std::string message;
  void fields(auto& visit) { visit(type, file, line, message); }
};

/// All that the framework needs to report a case without running it.
struct Outcome {
  std::string name;
  std::vector<Part> parts;
  os::Strings properties;  ///< Name, value, ...
  std::int64_t start_ms = 0;
  std::int64_t elapsed_ms = 0;
  void fields(auto& visit) { visit(name, parts, properties, start_ms, elapsed_ms); }
};

/// What earlier processes of the run have settled. It concerns the new process's first iteration.
struct Resume {
  bool resumed = false;
  int iterations = 1;
  bool summary_only = false;
  std::vector<Outcome> cases;
  std::vector<Outcome> suites;  ///< Each stands for all other cases of a suite that cannot start.
  Outcome outside_cases;
  void fields(auto& visit) {
    visit(resumed, iterations, summary_only, cases, suites, outside_cases);
  }
};

/// Per iteration, except the peak.
struct Counters {
  std::string benchmark;
  double gpu_time = 0;
  double kernels = 0;
  double copied_bytes = 0;
  double peak_device_bytes = 0;
  void fields(auto& visit) { visit(benchmark, gpu_time, kernels, copied_bytes, peak_device_bytes); }
};

/// A benchmark program runs twice: briefly under capture, and then as the user asked, without it.
struct BenchmarkPass {
  bool timing = false;
  os::Strings names;  ///< As the program lists them.
  std::vector<Counters> counters;
  os::Strings failed;  ///< In the capture pass, so that it is no news in the other.
  void fields(auto& visit) { visit(timing, names, counters, failed); }
};

struct Welcome {
  static constexpr Kind kind = Kind::reply;
  std::string journal;
  std::string problem;
  bool has_deadline = false;
  Resume resume;
  BenchmarkPass pass;
  void fields(auto& visit) { visit(journal, problem, has_deadline, resume, pass); }
};

/// Not answered.
struct IterationBegan {
  static constexpr Kind kind = Kind::iteration_began;
  int iteration = 0;
  int iterations = 1;  ///< Negative for no end.
  std::uint32_t seed = 0;
  bool stops_at_failure = false;
  void fields(auto& visit) { visit(iteration, iterations, seed, stops_at_failure); }
};

enum class Phase { program, suite_set_up, test, suite_tear_down };

/// Not answered. The tear-down phase begins with CaseEnded.
struct PhaseBegan {
  static constexpr Kind kind = Kind::phase_began;
  Phase phase = Phase::program;
  std::string name;
  void fields(auto& visit) { visit(phase, name); }
};

struct GoOn {
  static constexpr Kind kind = Kind::reply;
  void fields(auto& /*visit*/) {}
};

/// The device faulted outside a case. Answered with GoOn, unless the process is ended.
struct Faulted {
  static constexpr Kind kind = Kind::faulted;
  void fields(auto& /*visit*/) {}
};

/// The answer to any message on the second socket, which means that the deadline has come. The
/// records have been flushed, and the case's thread will not run again.
struct Frozen {
  static constexpr Kind kind = Kind::reply;
  os::Stack stack;
  void fields(auto& visit) { visit(stack); }
};

/// Answered with Welcome.
struct Hello {
  static constexpr Kind kind = Kind::hello;
  config::Invocation invocation;
  os::Variables settings;
  bool in_mpi_job = false;  ///< A second process could not take its place among the other ranks.
  void fields(auto& visit) { visit(invocation, settings, in_mpi_job); }
};

struct Verdict {
  static constexpr Kind kind = Kind::reply;
  std::string objection;
  os::Variables properties;
  void fields(auto& visit) { visit(objection, properties); }
};

/// Answered with Verdict, once the artifacts are made and any debugger has closed. After a device
/// fault the process is ended instead.
struct CaseEnded {
  static constexpr Kind kind = Kind::case_ended;
  trace::ScopeId scope = 0;
  Outcome outcome;
  void fields(auto& visit) { visit(scope, outcome); }
};

/// The process is holding a launch for the debugger. It goes on when the debugger sets the int at
/// `ready_address`, or at GoOn, which comes when the debugger has closed or cannot open.
struct StopRequest {
  static constexpr Kind kind = Kind::stop_request;
  std::string description;
  std::uint64_t ready_address = 0;
  void fields(auto& visit) { visit(description, ready_address); }
};

/// The process is holding a launch for an IDE. Not answered.
struct Paused {
  static constexpr Kind kind = Kind::paused;
  void fields(auto& /*visit*/) {}
};

/// What a replay is to do.
struct Plan {
  config::CaseRef target;
  std::string journal;        ///< Empty if nobody will read it.
  std::uint64_t stop_at = 0;  ///< A launch of the target; 0 for none.
  bool for_ide = false;       ///< Pause there, instead of relying on a debugger above.
  std::string description;
  double interrupt_after = 0;  ///< Seconds. If set, the launch is not held, but interrupted.
  bool drain_first = true;     ///< Wait for earlier work before that launch.
  bool step = false;           ///< Wait around each launch of the target, and end at a fault.
  bool track_memory = false;   ///< Journal allocations.
  bool scan = false;           ///< With those two: journal a look at memory after each launch.
  std::string unattached;  ///< The program, if the harness is preloaded into it and any tool above.
  bool intercept = true;   ///< Off under tools that want the driver to themselves.
  void fields(auto& visit) {
    visit(target, journal, stop_at, for_ide, description, interrupt_after, drain_first, step,
          track_memory, scan, unattached, intercept);
  }
};

template <class Message>
bool send(const os::Channel& channel, const Message& message) {
  return channel.send(static_cast<char>(Message::kind) + os::pack(message));
}

inline Kind kind_of(const std::string& bytes) { return static_cast<Kind>(bytes.at(0)); }

template <class Message>
Message decode(std::string_view bytes) {
  return os::unpack<Message>(bytes.substr(1));
}

}  // namespace gpuharness::protocol

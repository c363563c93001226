#pragma once

#include <cstdint>
#include <string>

#include "harness/config/invocation.hpp"
#include "harness/os/channel.hpp"
#include "harness/os/fields.hpp"
#include "harness/trace/records.hpp"

/// What a test process and its supervisor say to each other. Records go through the journal.
namespace gpuharness::protocol {

/// "PID:FD", valid only for a child of that pid. Any other process gets a supervisor of its own.
constexpr const char* supervisor_variable = "GPUHARNESS_INTERNAL_SUPERVISOR";

/// The path of a packed Plan. A process that finds it is a replay and has no supervisor.
constexpr const char* plan_variable = "GPUHARNESS_INTERNAL_PLAN";

enum class Kind : char { hello, case_ended, stop_request, paused, reply };

struct Welcome {
  static constexpr Kind kind = Kind::reply;
  std::string journal;
  std::string problem;
  void fields(auto& visit) { visit(journal, problem); }
};

/// Answered with Welcome.
struct Hello {
  static constexpr Kind kind = Kind::hello;
  config::Invocation invocation;
  os::Variables settings;
  void fields(auto& visit) { visit(invocation, settings); }
};

struct Verdict {
  static constexpr Kind kind = Kind::reply;
  std::string objection;
  os::Variables properties;
  void fields(auto& visit) { visit(objection, properties); }
};

/// Answered with Verdict, once the artifacts are made and any debugger has closed.
struct CaseEnded {
  static constexpr Kind kind = Kind::case_ended;
  trace::ScopeId scope = 0;
  void fields(auto& visit) { visit(scope); }
};

struct StopOver {
  static constexpr Kind kind = Kind::reply;
  void fields(auto& /*visit*/) {}
};

/// The process is holding a launch for the debugger. It goes on when the debugger sets the int at
/// `ready_address`, or at StopOver, which comes when the debugger has closed or cannot open.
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
  void fields(auto& visit) { visit(target, journal, stop_at, for_ide, description); }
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

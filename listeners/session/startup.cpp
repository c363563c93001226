#include "listeners/session/startup.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "common/os/spawn.hpp"
#include "common/settings/origin.hpp"
#include "harness/capture/cupti_handover.hpp"
#include "harness/capture/rival_tool.hpp"
#include "harness/intercept/elf_symbols.hpp"
#include "listeners/prebuilt/prebuilt.hpp"
#include "listeners/session/early_start.hpp"
#include "listeners/session/installation.hpp"
#include "listeners/session/process_settings.hpp"

namespace gpuharness::listeners {
namespace {

using debughooks::SupervisorLink;

/// It has work to do in exit handlers, so only free_plain_session() may destroy it.
Session* the_session = nullptr;
pid_t session_owner = 0;  ///< A forked child still has its parent's pid here.
bool is_hosted = false;   ///< The process runs under a tool such as Valgrind.

Session& create_session(const std::string& framework, Unit unit, settings::Settings settings) {
  the_session = new Session(framework, unit, std::move(settings));
  session_owner = getpid();
  pthread_atfork(nullptr, nullptr, [] {
    if (Session* parents = std::exchange(the_session, nullptr)) parents->stop_in_forked_child();
  });
  return *the_session;
}

/// Exit handlers run in reverse order, so this must be called after CUPTI has registered its own.
void end_session_at_exit() {
  on_exit(
      [](int status, void* /*unused*/) {
        if (the_session != nullptr) the_session->end_process(status);
      },
      nullptr);
}

/// A forked child, such as one of Python's multiprocessing, runs no exit handlers.
void end_session_at_immediate_exit() {
  static bool is_redirected = false;
  if (std::exchange(is_redirected, true)) return;
  void (*const end)(int) = [](int status) {
    // After vfork the child sees its parent's session.
    if (the_session != nullptr && session_owner == getpid()) the_session->end_process(status);
    syscall(SYS_exit_group, status);
  };
  intercept::redirect_symbol("_exit", dlsym(RTLD_DEFAULT, "_exit"), reinterpret_cast<void*>(end));
}

/// Replaces this process with the gpuharness command, which starts the program again as its child.
/// The supervisor keeps this pid, so whoever started the program waits for it and signals it.
[[noreturn]] void exec_supervisor() {
  const os::Path tool = tool_path();
  os::Strings words{tool, "supervise", os::own_executable()};
  for (const auto& word : os::command_line_of(getpid())) words.push_back(word);
  execv(tool.c_str(), os::argument_vector(words).data());
  os::throw_errno("cannot run " + tool.string());
}

std::optional<protocol::ReplayRequest> requested_replay() {
  const auto file = os::env(protocol::replay_variable);
  if (!file) return std::nullopt;
  return protocol::unpack_versioned<protocol::ReplayRequest>(os::read_file(*file));
}

void start_replay(Session& session, const protocol::ReplayRequest& request) {
  // A debugger or sanitizer may stand between this process and the tool, and be killed first.
  if (!request.is_for_children) prctl(PR_SET_PDEATHSIG, SIGKILL);
  session.start_replay(request);
}

/// `gpuharness run` sets this variable without knowing whether the program is attached.
void unset_if_our_injection(const char* variable) {
  if (os::Path(os::env(variable).value_or("")).filename() == protocol::injection_library)
    unsetenv(variable);
}

void refuse_rival_tool() {
  if (const auto rival = capture::rival_tool())
    throw std::runtime_error("the process runs under " + *rival + ", which keeps the GPU");
}

/// A tool such as Valgrind would stay behind at the exec, and then check no case at all.
void refuse_hosting_tool() {
  const auto tool = capture::hosting_tool();
  if (!tool) return;
  throw std::runtime_error(
      "the process runs under " + *tool +
      ", which would not follow it into a supervisor. The cases run here, with no results, and are "
      "not resumed after a crash. To have both, put `gpuharness run --` before " +
      *tool + "'s command");
}

/// A batch without a supervisor cannot be resumed, but it must not pass with its cases undone.
void fail_batch_that_exits_early() {
  on_exit(
      [](int status, void* /*unused*/) {
        if (status != 0 || the_session == nullptr || !the_session->round_is_unsettled()) return;
        std::fflush(nullptr);
        os::say(STDERR_FILENO,
                "the batch exited with code 0, but cases have failed or were not run");
        _exit(1);
      },
      nullptr);
}

/// Valgrind reports memory that is still reachable at the end, and CTest counts that as a defect.
/// Elsewhere the session stays, because the program's threads may run until the process is gone.
__attribute__((destructor)) void free_plain_session() {
  if (the_session == nullptr || !is_hosted || !the_session->is_plain()) return;
  delete std::exchange(the_session, nullptr);
}

void start_supervised_or_plain(Session& session, const AdapterFacts& adapter,
                               const os::Variables& settings_text) {
  const auto sanitizer_log = SupervisorLink::accept_offer_through_sanitizer();
  if (sanitizer_log) session.note_sanitizer(*sanitizer_log);
  auto supervisor = SupervisorLink::inherited();
  // A sanitizer loads the driver itself.
  if (session.settings().supervised() && !sanitizer_log) {
    refuse_rival_tool();
    if (supervisor == nullptr) refuse_hosting_tool();
    // The supervisor reads this variable, or hears of it in the greeting.
    if (cuda_has_started()) {
      setenv(protocol::early_adapter_variable, adapter.text().c_str(), 1);
      session.note_late_start();
    }
    if (supervisor == nullptr) exec_supervisor();
  }
  os::say(STDERR_FILENO, os::join(settings::misspelt_names(), "\n"));
  session.start_measuring_memory_need();
  if (supervisor != nullptr) session.join_supervisor(std::move(supervisor), settings_text);
}

void start_session(const AdapterFacts& adapter) {
  for (const char* variable : protocol::injection_variables) unset_if_our_injection(variable);
  if (protocol::is_side_run(os::command_line_of(getpid()), adapter.framework)) return;
  select_gpu_allocated_by_ctest();
  // The supervisor and the replays learn from this whether they have to supply the adapter.
  unsetenv(protocol::cases_variable);
  if (!capture::program_is_attached()) setenv(protocol::cases_variable, protocol::cases_wanted, 1);
  unsetenv(protocol::library_variable);
  // A benchmark program may execute itself again, and so keeps the preload until it begins.
  if (adapter.unit == Unit::cases) restore_users_preload();

  os::Variables text = settings::gather(adapter.defaults);
  drop_impossible_checks(text, adapter.unit);
  settings::Settings settings = parse_settings_or_exit(text);
  pin_check_settings(settings, text);
  Session& session = create_session(adapter.framework, adapter.unit, std::move(settings));
  try {
    is_hosted = capture::hosting_tool().has_value();
    if (const auto request = requested_replay(); request && !request->is_for_children) {
      // A debugger or a sanitizer loads the driver itself.
      if (!capture::rival_tool() && cuda_has_started()) session.note_late_start();
      start_replay(session, *request);
    } else if (!request) {
      start_supervised_or_plain(session, adapter, text);
    }
  } catch (const std::exception& error) {
    session.stand_down(error.what());
  }
  if (adapter.unit == Unit::cases) unsetenv(protocol::early_adapter_variable);
  for (const char* variable : {protocol::cases_variable, protocol::controller_variable,
                               protocol::lost_cases_variable, settings::command_id_variable})
    unsetenv(variable);
}

bool has_adapter() { return capture::program_is_attached() || prebuilt::will_get_adapter(); }

bool is_meant_for(Unattached occasion, const std::optional<protocol::ReplayRequest>& request) {
  if (!request) return os::env(protocol::listener_variable) && occasion != Unattached::on_load;
  if (request->is_for_children) return occasion == Unattached::before_cuda;
  std::error_code error;
  return equivalent(os::own_executable(), request->unattached_program, error);
}

/// Gives the settings of a program without an adapter. `missed` is set to what they cannot do.
os::Variables settings_of_whole_program(Unattached occasion, bool is_forked, std::string& missed) {
  const auto parents =
      AdapterFacts::from_text(os::env(protocol::child_defaults_variable).value_or(""));
  os::Variables text = settings::gather(parents ? parents->defaults : os::Variables{});
  drop_impossible_checks(text, Unit::whole_program);
  // Inside cuInit, the CUDA runtime has copied the entry points that would have to be replaced.
  settings::Settings given = settings::parse(text);
  if (occasion == Unattached::from_cuda && given.needs_entry_points()) {
    missed = "nothing is shaken or measured inside kernels in process " + std::to_string(getpid()) +
             ", because CUDA started there before the harness";
    text.erase(settings::shake_variable);
    if (given.measures_kernels()) text.erase("GPUHARNESS_DETAIL");
    given = settings::parse(text);
  }
  // Without the entry points only CUPTI can see launches, so some profiling is always needed.
  if (!given.profiling() && !given.shaking()) text["GPUHARNESS_PROFILE"] = "failures";
  // CUPTI's threads do not survive a fork, and without them it delivers no device records.
  if (is_forked) text["GPUHARNESS_DETAIL"] = "launches";
  return text;
}

}  // namespace

Session* current_session() {
  return the_session != nullptr && the_session->unit() != Unit::whole_program ? the_session
                                                                              : nullptr;
}

void start_attached(const gpuharness_adapter& adapter) {
  static std::atomic<bool> started{false};
  if (started.exchange(true)) return;
  if (adapter.version > GPUHARNESS_ADAPTER_VERSION) {
    os::say(STDERR_FILENO,
            "GPU work is not being recorded: this program was built for a newer gpuharness than " +
                os::object_holding(&the_session).string());
    return;
  }
  if (the_session != nullptr && the_session->unit() == Unit::whole_program) {
    return the_session->say_what_is_missed(
        std::string("the whole program is one case, because it started CUDA before ") +
        adapter.framework);
  }
  if (the_session == nullptr) {
    // This process needs no early start, whatever it has inherited.
    unsetenv(protocol::early_adapter_variable);
    AdapterFacts facts{adapter.framework,
                       adapter.unit == GPUHARNESS_UNIT_CASES ? Unit::cases : Unit::timed_loops};
    for (const auto* entry = adapter.defaults; *entry != nullptr; entry += 2)
      facts.defaults[entry[0]] = entry[1];
    start_session(facts);
  }
  // These wait for the adapter even after an early start. A handler that was registered before the
  // executable's own initialisers would run after the shared libraries have been shut down.
  if (the_session == nullptr) return;
  if (the_session->is_supervised()) {
    end_session_at_exit();
  } else if (the_session->settings().batch && !os::env(protocol::replay_variable)) {
    fail_batch_that_exits_early();
  }
}

void start_before_adapter() {
  const auto adapter =
      AdapterFacts::from_text(os::env(protocol::early_adapter_variable).value_or(""));
  // A child of the program, or a launcher's other program, may have inherited the variables.
  const bool is_meant = SupervisorLink::is_offered() || os::env(protocol::replay_variable);
  if (the_session == nullptr && adapter && is_meant && has_adapter()) start_session(*adapter);
  start_unattached(Unattached::before_cuda);
}

void start_unattached(Unattached occasion) {
  static std::atomic<pid_t> started_in{0};
  const auto request = requested_replay();
  const bool is_forked = session_owner != 0;
  if (the_session != nullptr || !is_meant_for(occasion, request)) return;
  if (is_forked && (request || occasion != Unattached::from_cuda)) return;
  if (started_in.exchange(getpid()) == getpid()) return;
  // An attached program gets here if one of its libraries starts CUDA before the adapter has run.
  if (!is_forked && has_adapter()) return;

  if (is_forked) capture::hand_over_now();
  std::string missed;
  const os::Variables text = settings_of_whole_program(occasion, is_forked, missed);
  settings::Settings settings = parse_settings_or_exit(text);
  pin_check_settings(settings, text);
  Session& session =
      create_session(protocol::framework::program, Unit::whole_program, std::move(settings));
  unset_if_our_injection("NVTX_INJECTION64_PATH");
  try {
    if (request) {
      start_replay(session, *request);
    } else {
      refuse_rival_tool();
      session.join_supervisor(SupervisorLink::connect(*os::env(protocol::listener_variable)), text);
      if (!missed.empty()) session.say_what_is_missed(missed);
      if (is_forked) {
        session.process().journal.notice(journal::NoticeKind::gap,
                                         "a forked child has no device records");
      }
    }
    end_session_at_exit();
    if (!request || request->is_for_children) end_session_at_immediate_exit();
  } catch (const std::exception& problem) {
    session.stand_down(problem.what());
  }
}

}  // namespace gpuharness::listeners

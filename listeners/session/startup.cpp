#include "listeners/session/startup.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "common/os/spawn.hpp"
#include "common/settings/pool_switches.hpp"
#include "harness/capture/cupti_library.hpp"
#include "harness/capture/rival_tool.hpp"
#include "listeners/session/early_start.hpp"

namespace gpuharness::listeners {
namespace {

using debughooks::SupervisorLink;

/// It has work to do in exit handlers, so only free_plain_session() may destroy it.
Session* the_session = nullptr;
bool is_hosted = false;  ///< The process runs under a tool such as Valgrind.

settings::Settings parse_settings_or_exit(const os::Variables& text) {
  try {
    return settings::parse(text);
  } catch (const settings::SettingError& error) {
    // CTest hides what a passing test prints, so going on with a default would hide the mistake.
    os::say(STDERR_FILENO, error.what());
    _exit(2);
  }
}

Session& create_session(const std::string& framework, Unit unit, settings::Settings settings) {
  the_session = new Session(framework, unit, std::move(settings));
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

/// Replaces this process with the gpuharness command, which starts the program again as its child.
/// The supervisor keeps this pid, so whoever started the program waits for it and signals it.
[[noreturn]] void exec_supervisor() {
  const os::Path library_folder = os::object_holding(&the_session).parent_path();
  const os::Path tool = (library_folder / GPUHARNESS_TOOL_FROM_LIBRARY).lexically_normal();
  os::Strings words{tool, "supervise", os::own_executable()};
  for (const auto& word : os::command_line_of(getpid())) words.push_back(word);
  execv(tool.c_str(), os::argument_vector(words).data());
  os::throw_errno("cannot run " + tool.string());
}

/// Takes out of the settings what this process cannot do together with the rest.
void drop_impossible_checks(os::Variables& text, Unit unit) {
  settings::Settings settings = parse_settings_or_exit(text);
  const auto drop = [&](const char* variable, const std::string& value, const char* message) {
    text[variable] = value;
    setenv(variable, value.c_str(), 1);
    os::say(STDERR_FILENO, message);
  };
  if (settings.sanitizing() && unit != Unit::cases) {
    drop("GPUHARNESS_SANITIZE", "off",
         "GPUHARNESS_SANITIZE applies only to attached tests, so this program is not checked");
  } else if (settings.sanitizing() && settings.shaking()) {
    drop(settings::shake_variable, "off",
         "nothing is shaken, because that would hide errors from compute-sanitizer");
    return;
  }
  const bool needs_cupti =
      (unit == Unit::timed_loops && settings.profiling()) ||
      (settings.shaking(settings::Shake::warps) && capture::program_links_cupti());
  if (needs_cupti && settings.shakes.erase(settings::Shake::warps) > 0) {
    drop(settings::shake_variable, settings::shake_list(settings.shakes),
         "warps are not shaken, because this program needs CUPTI");
  }
}

/// Chooses a seed if the user gave none, and turns the known pools off. The seed and the settings
/// of the checks go into the environment, from which resumed processes, replays and a result's
/// `rerun` command all take them.
void pin_check_settings(settings::Settings& settings, const os::Variables& text) {
  if (settings.shaking()) {
    if (!settings.seed) settings.seed = std::random_device{}() % 1'000'000;
    setenv("GPUHARNESS_SEED", std::to_string(*settings.seed).c_str(), 1);
  }
  for (const char* name :
       {"SHAKE", "ALIGN", "GUARD_MB", "POOLS", "SANITIZE", "SANITIZE_LAUNCHES"}) {
    const auto given = text.find(std::string("GPUHARNESS_") + name);
    if (given != text.end() && (settings.shaking() || settings.sanitizing()))
      setenv(given->first.c_str(), given->second.c_str(), 1);
  }
  for (const auto& [name, value] : settings::pool_switches(settings))
    setenv(name.c_str(), value.c_str(), 1);
}

std::optional<protocol::ReplayRequest> requested_replay() {
  const auto file = os::env(protocol::replay_variable);
  if (!file) return std::nullopt;
  return protocol::unpack_versioned<protocol::ReplayRequest>(os::read_file(*file));
}

void start_replay(Session& session, const protocol::ReplayRequest& request) {
  // A debugger or sanitizer may stand between this process and the tool, and be killed first.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  session.start_replay(request);
}

/// `gpuharness run` sets this variable without knowing whether the program is attached.
void unset_if_our_injection(const char* variable) {
  if (os::Path(os::env(variable).value_or("")).filename() == protocol::injection_library)
    unsetenv(variable);
}

void refuse_rival_tool(std::string_view own_injection = {}) {
  if (const auto rival = capture::rival_tool(own_injection))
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
  if (protocol::is_side_run(os::command_line_of(getpid()))) return;
  select_gpu_allocated_by_ctest();
  // A benchmark program may execute itself again, and so keeps the preload until it begins.
  if (adapter.unit == Unit::cases) restore_users_preload();

  os::Variables text = settings::gather(adapter.defaults);
  drop_impossible_checks(text, adapter.unit);
  settings::Settings settings = parse_settings_or_exit(text);
  pin_check_settings(settings, text);
  Session& session = create_session(adapter.framework, adapter.unit, std::move(settings));
  try {
    is_hosted = capture::hosting_tool().has_value();
    if (const auto request = requested_replay()) {
      // A debugger or a sanitizer loads the driver itself.
      if (!capture::rival_tool() && cuda_has_started()) session.note_late_start();
      start_replay(session, *request);
    } else {
      start_supervised_or_plain(session, adapter, text);
    }
  } catch (const std::exception& error) {
    session.stand_down(error.what());
  }
  if (adapter.unit == Unit::cases) unsetenv(protocol::early_adapter_variable);
}

}  // namespace

Session* current_session() { return the_session; }

void start_attached(const gpuharness_adapter& adapter) {
  static std::atomic<bool> started{false};
  if (started.exchange(true)) return;
  if (adapter.version > GPUHARNESS_ADAPTER_VERSION) {
    os::say(STDERR_FILENO,
            "GPU work is not being recorded: this program was built for a newer gpuharness than " +
                os::object_holding(&the_session).string());
    return;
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
  if (the_session == nullptr && adapter && is_meant && capture::program_is_attached())
    start_session(*adapter);
  start_unattached(Unattached::before_cuda);
}

void start_unattached(Unattached occasion) {
  static std::atomic<bool> started{false};
  const auto request = requested_replay();
  const auto listener = os::env(protocol::listener_variable);
  std::error_code error;
  const bool is_meant = request
                            ? equivalent(os::own_executable(), request->unattached_program, error)
                            : listener && occasion != Unattached::on_load;
  if (the_session != nullptr || !is_meant || started.exchange(true)) return;
  // An attached program gets here if one of its libraries starts CUDA before the adapter has run.
  if (capture::program_is_attached()) return;

  os::Variables text = settings::gather();
  drop_impossible_checks(text, Unit::whole_program);
  // Inside cuInit, the CUDA runtime has copied the entry points that would have to be replaced.
  const bool is_too_late =
      occasion == Unattached::from_cuda && settings::parse(text).needs_entry_points();
  if (is_too_late) text.erase(settings::shake_variable);
  if (is_too_late && settings::parse(text).measures_kernels()) text.erase("GPUHARNESS_DETAIL");
  // Without the entry points only CUPTI can see launches, so some profiling is always needed.
  if (!settings::parse(text).profiling() && !settings::parse(text).shaking())
    text["GPUHARNESS_PROFILE"] = "failures";
  settings::Settings settings = parse_settings_or_exit(text);
  pin_check_settings(settings, text);
  Session& session =
      create_session(protocol::framework::program, Unit::whole_program, std::move(settings));
  unset_if_our_injection("NVTX_INJECTION64_PATH");
  try {
    if (request) {
      start_replay(session, *request);
    } else {
      refuse_rival_tool(protocol::injection_library);
      session.join_supervisor(SupervisorLink::connect(*listener), text);
      if (is_too_late)
        session.say_what_is_missed(
            "nothing is shaken or measured inside kernels, because CUDA started before the "
            "harness");
    }
    end_session_at_exit();
  } catch (const std::exception& problem) {
    session.stand_down(problem.what());
  }
}

}  // namespace gpuharness::listeners

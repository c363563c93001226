#include "listeners/session/startup.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <random>

#include "common/os/spawn.hpp"
#include "harness/capture/rival_tool.hpp"
#include "harness/intercept/elf_symbols.hpp"

namespace gpuharness::listeners {
namespace {

using debughooks::SupervisorLink;

/// It is never destroyed, because it has work to do in exit handlers.
Session* the_session = nullptr;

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

/// Chooses a seed if the user gave none. The seed and the kinds of shaking go into the environment,
/// from which resumed processes, replays and a result's `rerun` command all take them.
void pin_shake_settings(settings::Settings& settings, const os::Variables& text) {
  if (!settings.shaking()) return;
  if (!settings.seed) settings.seed = std::random_device{}() % 1'000'000;
  setenv("GPUHARNESS_SEED", std::to_string(*settings.seed).c_str(), 1);
  setenv("GPUHARNESS_SHAKE", text.at("GPUHARNESS_SHAKE").c_str(), 1);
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

/// The second name is the function that adapters of release 0.1.0 call.
bool executable_has_adapter() {
  return intercept::executable_imports("gpuharness_start") ||
         intercept::executable_imports("_ZN10gpuharness6detail5startENS0_9FrameworkEPKPKc");
}

void start_supervised_or_plain(Session& session, const os::Variables& settings_text) {
  auto supervisor = SupervisorLink::inherited();
  if (session.settings().supervised()) {
    refuse_rival_tool();
    if (supervisor == nullptr) exec_supervisor();
  }
  os::say(STDERR_FILENO, os::join(settings::misspelt_names(), "\n"));
  session.start_measuring_memory_need();
  if (supervisor == nullptr) return;
  session.join_supervisor(std::move(supervisor), settings_text);
  end_session_at_exit();
}

}  // namespace

Session* current_session() { return the_session; }

void start_attached(const gpuharness_adapter& adapter) {
  for (const char* variable : protocol::injection_variables) unset_if_our_injection(variable);
  if (the_session != nullptr || protocol::is_side_run(os::command_line_of(getpid()))) return;
  if (adapter.version > GPUHARNESS_ADAPTER_VERSION) {
    os::say(STDERR_FILENO,
            "GPU work is not being recorded: this program was built for a newer gpuharness than " +
                os::object_holding(&the_session).string());
    return;
  }
  select_gpu_allocated_by_ctest();

  os::Variables defaults;
  for (const auto* entry = adapter.defaults; *entry != nullptr; entry += 2)
    defaults[entry[0]] = entry[1];
  const os::Variables text = settings::gather(defaults);
  settings::Settings settings = parse_settings_or_exit(text);
  pin_shake_settings(settings, text);
  const Unit unit = adapter.unit == GPUHARNESS_UNIT_CASES ? Unit::cases : Unit::timed_loops;
  Session& session = create_session(adapter.framework, unit, std::move(settings));
  try {
    if (const auto request = requested_replay()) return start_replay(session, *request);
    start_supervised_or_plain(session, text);
  } catch (const std::exception& error) {
    session.stand_down(error.what());
  }
}

void start_unattached(bool only_in_replay) {
  static std::atomic<bool> started{false};
  const auto request = requested_replay();
  const auto listener = os::env(protocol::listener_variable);
  std::error_code error;
  const bool is_meant = request
                            ? equivalent(os::own_executable(), request->unattached_program, error)
                            : listener && !only_in_replay;
  if (the_session != nullptr || !is_meant || started.exchange(true)) return;
  // An attached program gets here if one of its libraries starts CUDA before the adapter has run.
  if (executable_has_adapter()) return;

  os::Variables text = settings::gather();
  // By now the CUDA runtime has copied the entry points that shaking would have to replace.
  text.erase("GPUHARNESS_SHAKE");
  // Without the entry points only CUPTI can see launches, so some profiling is always needed.
  if (!settings::parse(text).profiling()) text["GPUHARNESS_PROFILE"] = "failures";
  Session& session = create_session(protocol::framework::program, Unit::whole_program,
                                    parse_settings_or_exit(text));
  unset_if_our_injection("NVTX_INJECTION64_PATH");
  try {
    if (request) {
      start_replay(session, *request);
    } else {
      refuse_rival_tool(protocol::injection_library);
      session.join_supervisor(SupervisorLink::connect(*listener), text);
    }
    end_session_at_exit();
  } catch (const std::exception& problem) {
    session.stand_down(problem.what());
  }
}

}  // namespace gpuharness::listeners

// How a Session comes to be. What it does afterwards is in session.cpp.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <random>

#include "common/journal/writer.hpp"
#include "debughooks/launch_gate.hpp"
#include "debughooks/watchdog.hpp"
#include "harness/capture/capture.hpp"
#include "harness/capture/nvtx.hpp"
#include "harness/intercept/elf_symbols.hpp"
#include "harness/shake/cold_cache.hpp"
#include "harness/shake/shake.hpp"
#include "listeners/ctest_resources.hpp"
#include "listeners/session.hpp"

namespace gpuharness::listeners {
namespace {

Session* instance = nullptr;

/// The supervisor takes over this pid, so whoever started the program waits for and signals it.
[[noreturn]] void become_supervisor() {
  const os::Path tool = (os::object_holding(&instance).parent_path() / GPUHARNESS_TOOL_FROM_LIBRARY)
                            .lexically_normal();
  os::Strings words{tool, "supervise", os::own_executable()};
  for (const auto& word : os::command_line_of(getpid())) words.push_back(word);
  std::vector<char*> argv;
  for (auto& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  execv(tool.c_str(), argv.data());
  os::throw_errno("cannot run " + tool.string());
}

settings::Settings parse_or_exit(const os::Variables& text) {
  try {
    return settings::parse(text);
  } catch (const settings::SettingError& error) {
    // CTest hides what a passing test prints, so going on would hide the mistake.
    os::say(STDERR_FILENO, error.what());
    _exit(2);
  }
}

/// Through the environment, which is how resumed processes, replays and `rerun` come to agree.
void fix_shake(settings::Settings& settings, const os::Variables& text) {
  if (!settings.shaking()) return;
  if (!settings.seed) settings.seed = std::random_device{}() % 1'000'000;
  setenv("GPUHARNESS_SEED", std::to_string(*settings.seed).c_str(), 1);
  setenv("GPUHARNESS_SHAKE", text.at("GPUHARNESS_SHAKE").c_str(), 1);
}

std::optional<protocol::ReplayRequest> given_plan() {
  const auto file = os::env(protocol::replay_variable);
  return file ? std::optional(
                    protocol::unpack_versioned<protocol::ReplayRequest>(os::read_file(*file)))
              : std::nullopt;
}

/// Takes back what `gpuharness run` set in case the program was not attached.
void forget_injection(const char* variable) {
  if (os::Path(os::env(variable).value_or("")).filename() == protocol::injection_library)
    unsetenv(variable);
}

std::string name_of_command(const protocol::Invocation& invocation) {
  os::Strings words = invocation.arguments;
  words.insert(words.begin(), os::Path(invocation.program).filename());
  return os::shorten(os::join(words, " "), 200);
}

}  // namespace

Session* Session::current() { return instance; }

Session& Session::create(const std::string& framework, const os::Variables& settings_text) {
  instance = new Session(parse_or_exit(settings_text));
  pthread_atfork(nullptr, nullptr, [] { instance = nullptr; });
  instance->framework_ = framework;
  if (framework == protocol::framework::benchmark)
    instance->setup_kind_ = journal::ScopeKind::between_loops;
  return *instance;
}

void Session::start_unattached(bool only_replay) {
  static std::atomic<bool> started{false};
  const auto plan = given_plan();
  const auto listener = os::env(protocol::listener_variable);
  std::error_code error;
  const bool is_meant = plan ? equivalent(os::own_executable(), plan->unattached_program, error)
                             : listener && !only_replay;
  if (instance != nullptr || !is_meant || started.exchange(true)) return;
  // An attached program gets here if one of its libraries starts CUDA before the adapter runs.
  if (capture::executable_imports("_ZN10gpuharness6detail5startENS0_9FrameworkEPKPKc")) return;
  os::Variables text = settings::gather();
  text.erase("GPUHARNESS_SHAKE");  // By now the runtime has the entry points that it would replace.
  if (!settings::parse(text).profiling()) text["GPUHARNESS_PROFILE"] = "failures";
  Session& session = create(protocol::framework::program, text);
  forget_injection("NVTX_INJECTION64_PATH");
  try {
    if (plan) return session.replay(*plan);
    if (const auto rival = capture::rival_tool(protocol::injection_library)) {
      throw std::runtime_error("the process runs under " + *rival + ", which keeps the GPU");
    }
    session.supervisor_ = debughooks::SupervisorLink::call(*listener);
    session.join(text);
  } catch (const std::exception& problem) {
    session.supervisor_ = nullptr;
    session.stand_down(problem.what());
  }
}

void Session::start(const std::string& framework, const os::Variables& defaults) {
  for (const char* variable : protocol::injection_variables) forget_injection(variable);
  if (instance != nullptr || protocol::is_side_run(os::command_line_of(getpid()))) return;
  allotment::select_gpu();
  const os::Variables text = settings::gather(defaults);
  Session& session = create(framework, text);
  fix_shake(session.settings_, text);
  session.picker_.only(session.settings_.only_case);
  try {
    if (const auto plan = given_plan()) return session.replay(*plan);
    session.supervisor_ = debughooks::SupervisorLink::inherited();
    if (session.settings_.supervised()) {
      if (const auto rival = capture::rival_tool()) {
        throw std::runtime_error("the process runs under " + *rival + ", which keeps the GPU");
      }
      if (session.supervisor_ == nullptr) become_supervisor();
    }
    os::say(STDERR_FILENO, os::join(settings::misspelt_names(), "\n"));
    if (framework == protocol::framework::gtest) allotment::measure();
    if (session.supervisor_ != nullptr) session.join(text);
  } catch (const std::exception& error) {
    session.supervisor_ = nullptr;
    session.stand_down(error.what());
  }
}

void Session::join(const os::Variables& settings_text) {
  const auto invocation = protocol::this_invocation(framework_, settings_);
  const bool in_mpi_job =
      settings::this_origin(settings_).ranks > 0 && dlsym(RTLD_DEFAULT, "MPI_Init") != nullptr;
  const auto welcome =
      supervisor_->ask<protocol::Welcome>(protocol::Hello{invocation, settings_text, in_mpi_job});
  if (!welcome) throw std::runtime_error("the supervisor does not answer");
  if (!welcome->problem.empty()) throw std::runtime_error(welcome->problem);
  picker_.resume(welcome->resume);
  has_deadline_ = welcome->has_deadline;
  pass_ = welcome->pass;
  open_journal(welcome->journal);
  if (framework_ == protocol::framework::program) {
    supervisor_->connect_alarm(os::env(protocol::listener_variable).value_or(""));
    // Before CUPTI starts, so that this makes no call into a driver that is still starting.
    begin_case({name_of_command(invocation).c_str()});
    debughooks::watchdog::watch_thread(getpid());
  }
  try {
    if (!welcome->resume.summary_only) start_capture();
  } catch (const std::exception& error) {
    journal::notice(journal::NoticeKind::unavailable, error.what());
    stand_down(error.what());
  }
  if (has_deadline_) debughooks::watchdog::start(supervisor_->alarm());
  // After CUPTI's own exit handlers are registered, so it runs before them.
  on_exit(at_exit, this);
}

void Session::start_capture() {
  if (settings_.shaking() && !pass_.timing) capture::shake::start(settings_);
  if (pass_.timing) {
    journal::notice(journal::NoticeKind::unavailable, "the timing pass records nothing");
  } else if (settings_.profiling()) {
    capture::nvtx::collect();
    if (settings_.cold_l2 && setup_kind_ == journal::ScopeKind::between_loops)
      capture::make_launches_cold();
    if (settings_.use_cupti) return capture::start(settings_);
    journal::notice(journal::NoticeKind::unavailable, "CUPTI is turned off for this program");
  } else if (settings_.supervised()) {
    debughooks::launch_gate::install(*supervisor_, settings_);
  }
}

void Session::replay(const protocol::ReplayRequest& plan) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A tool may stand between this and the supervisor.
  settings_.strict = false;
  is_replay_ = true;

  picker_.replay(plan.target);
  pass_.names = {plan.target.name};
  open_journal(plan.journal);
  settings_.profile = settings::Profile::off;
  const bool intercept = !std::holds_alternative<protocol::pass::UnderOtherTool>(plan.pass);
  if (intercept) debughooks::launch_gate::install(plan.pass, settings_);
  if (intercept && settings_.shaking()) capture::shake::start(settings_);
  if (framework_ != protocol::framework::program) return;
  begin_program();
  begin_case({plan.target.name.c_str()});
  on_exit(at_exit, this);
}

void Session::open_journal(const std::string& path) {
  debughooks::watchdog::watch_thread(gettid());
  journal::open(path.empty() ? os::Fd(memfd_create("gpuharness", MFD_CLOEXEC))
                             : os::open_file(path, O_RDWR | O_TRUNC));
  begin_setup("(start-up and global set-up)");
}

void Session::stand_down(const std::string& why) {
  unavailable_ = why;
  os::say(STDERR_FILENO, "GPU work is not being recorded: " + why);
}

}  // namespace gpuharness::listeners

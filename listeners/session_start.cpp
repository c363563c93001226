// How a Session comes to be. What it does afterwards is in session.cpp.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <random>

#include "debughooks/launch_gate.hpp"
#include "debughooks/watchdog.hpp"
#include "harness/capture/capture.hpp"
#include "harness/capture/cold_cache.hpp"
#include "harness/capture/nvtx.hpp"
#include "harness/capture/shake.hpp"
#include "harness/trace/journal_writer.hpp"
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

config::Settings parse_or_exit(const os::Variables& text) {
  try {
    return config::parse(text);
  } catch (const config::SettingError& error) {
    // CTest hides what a passing test prints, so going on would hide the mistake.
    os::say(STDERR_FILENO, error.what());
    _exit(2);
  }
}

/// Through the environment, which is how resumed processes, replays and `rerun` come to agree.
void fix_shake(config::Settings& settings, const os::Variables& text) {
  if (!settings.shaking()) return;
  if (!settings.seed) settings.seed = std::random_device{}() % 1'000'000;
  setenv("GPUHARNESS_SEED", std::to_string(*settings.seed).c_str(), 1);
  setenv("GPUHARNESS_SHAKE", text.at("GPUHARNESS_SHAKE").c_str(), 1);
}

}  // namespace

Session* Session::current() { return instance; }

void Session::start(config::Framework framework, const os::Variables& defaults) {
  if (instance != nullptr || config::is_side_run(os::command_line_of(getpid()))) return;
  const os::Variables text = config::gather(defaults);
  instance = new Session(parse_or_exit(text));
  pthread_atfork(nullptr, nullptr, [] { instance = nullptr; });
  Session& session = *instance;
  fix_shake(session.settings_, text);
  if (framework == config::Framework::benchmark)
    session.setup_kind_ = trace::ScopeKind::between_loops;
  session.picker_.only(session.settings_.only_case);
  try {
    if (const auto plan = os::env(protocol::plan_variable)) return session.replay(*plan);
    session.supervisor_ = debughooks::SupervisorLink::inherited();
    if (session.settings_.supervised()) {
      if (const auto rival = capture::rival_tool()) {
        throw std::runtime_error("the process runs under " + *rival + ", which keeps the GPU");
      }
      if (session.supervisor_ == nullptr) become_supervisor();
    }
    os::say(STDERR_FILENO, os::join(config::misspelt_names(), "\n"));
    if (session.supervisor_ != nullptr) session.join(framework, text);
  } catch (const std::exception& error) {
    session.supervisor_ = nullptr;
    session.stand_down(error.what());
  }
}

void Session::join(config::Framework framework, const os::Variables& settings_text) {
  const auto welcome = supervisor_->ask<protocol::Welcome>(
      protocol::Hello{config::this_invocation(framework, settings_), settings_text});
  if (!welcome) throw std::runtime_error("the supervisor does not answer");
  if (!welcome->problem.empty()) throw std::runtime_error(welcome->problem);
  picker_.resume(welcome->resume);
  has_deadline_ = welcome->has_deadline;
  pass_ = welcome->pass;
  open_journal(welcome->journal);
  try {
    if (!welcome->resume.summary_only) start_capture();
  } catch (const std::exception& error) {
    trace::journal::notice(trace::NoticeKind::unavailable, error.what());
    stand_down(error.what());
  }
  if (has_deadline_) debughooks::watchdog::start(supervisor_->alarm());
  on_exit(at_exit,
          this);  // After CUPTI's own exit handlers are registered, so it runs before them.
}

void Session::start_capture() {
  if (settings_.shaking() && !pass_.timing) capture::shake::start(settings_);
  if (pass_.timing) {
    trace::journal::notice(trace::NoticeKind::unavailable, "the timing pass records nothing");
  } else if (settings_.profiling()) {
    capture::nvtx::collect();
    if (settings_.cold_l2 && setup_kind_ == trace::ScopeKind::between_loops)
      capture::make_launches_cold();
    if (settings_.use_cupti) return capture::start(settings_);
    trace::journal::notice(trace::NoticeKind::unavailable, "CUPTI is turned off for this program");
  } else if (settings_.supervised()) {
    debughooks::launch_gate::install(*supervisor_, settings_);
  }
}

void Session::replay(const std::string& plan_file) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // A tool may stand between this and the supervisor.
  settings_.strict = false;
  is_replay_ = true;
  const auto plan = os::unpack<protocol::Plan>(os::read_file(plan_file));
  picker_.replay(plan.target);
  pass_.names = {plan.target.name};
  open_journal(plan.journal);
  settings_.profile = config::Profile::off;
  if (!plan.intercept) return;
  debughooks::launch_gate::install(plan, settings_);
  if (settings_.shaking()) capture::shake::start(settings_);
}

void Session::open_journal(const std::string& path) {
  trace::journal::open(path.empty() ? os::Fd(memfd_create("gpuharness", MFD_CLOEXEC))
                                    : os::open_file(path, O_RDWR | O_TRUNC));
  begin_setup("(start-up and global set-up)");
}

void Session::stand_down(const std::string& why) {
  unavailable_ = why;
  os::say(STDERR_FILENO, "GPU work is not being recorded: " + why);
}

}  // namespace gpuharness::listeners

// The members of Session that start it. What it does from then on is in session.cpp.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/protocol/secrets.hpp"
#include "common/settings/origin.hpp"
#include "debughooks/launch_sampler.hpp"
#include "debughooks/ptracer.hpp"
#include "debughooks/replay_passes.hpp"
#include "harness/capture/nvtx_collector.hpp"
#include "harness/intercept/entry_points.hpp"
#include "harness/intercept/launch_recorder.hpp"
#include "harness/meters/meters.hpp"
#include "harness/shake/cold_cache.hpp"
#include "harness/shake/shake.hpp"
#include "listeners/benchmark/timed_loops.hpp"
#include "listeners/session/early_start.hpp"
#include "listeners/session/session.hpp"

namespace gpuharness::listeners {
namespace {

constexpr const char* missed_by_late_start =
    "CUDA was started before the harness, by a shared library's initialiser. Shaking, debugger "
    "stops and replays may miss launches, and a fault may be charged to a later case";

bool is_mpi_rank() { return settings::has_rank() && dlsym(RTLD_DEFAULT, "MPI_Init") != nullptr; }

}  // namespace

Session::Session(std::string framework, Unit unit, settings::Settings settings)
    : framework_(std::move(framework)), unit_(unit), settings_(std::move(settings)) {
  picker_.run_only(settings_.only_case);
}

Session::~Session() = default;

bool Session::is_plain() const {
  return !reports_scopes() && !memory_need_ && !capture_.is_running();
}

void Session::start_measuring_memory_need() {
  // A benchmark runs while no other test does, so its need does not matter.
  if (unit_ == Unit::cases) memory_need_ = MemoryNeedMeter::start_if_asked(process_);
}

void Session::join_supervisor(std::unique_ptr<debughooks::SupervisorLink> supervisor,
                              const os::Variables& settings_text) {
  supervisor_ = std::move(supervisor);
  auto invocation = protocol::this_invocation(framework_, settings_);
  if (const auto early = os::env(protocol::early_adapter_variable);
      early && unit_ != Unit::whole_program) {
    invocation.environment[protocol::early_adapter_variable] = *early;
  }
  if (unit_ == Unit::whole_program) invocation.environment.erase(protocol::cases_variable);
  auto welcome = supervisor_->ask<protocol::Welcome>(
      protocol::Hello{invocation, settings_text, is_mpi_rank(), getpid()});
  if (!welcome) throw std::runtime_error("the supervisor does not answer");
  supervisor_->reconnect_through(welcome->listener);
  const bool summary_only = welcome->resume.summary_only;
  picker_.resume(std::move(welcome->resume));
  has_deadline_ = welcome->has_deadline;
  benchmark_pass_ = welcome->pass;
  open_supervisors_journal(*welcome);

  if (welcome->is_child) {
    childs_link_ = std::move(supervisor_);
    settings_.debug = settings::Debug::off;
  } else if (unit_ == Unit::whole_program) {
    supervisor_->connect_alarm(os::env(protocol::listener_variable).value_or(""));
  }
  if (unit_ == Unit::whole_program) {
    // This runs inside cuInit. The case begins before CUPTI starts, because afterwards beginning it
    // would call into a driver that is still starting.
    begin_case(protocol::program_case_name(invocation.program, invocation.arguments));
    watchdog_.watch_thread(getpid());
  }
  try {
    if (!summary_only && !lacks_journal_) start_recording();
  } catch (const std::exception& error) {
    // The supervisor still gives verdicts and resumes after a crash, so the session goes on.
    process_.journal.notice(journal::NoticeKind::unavailable, error.what());
    report_not_recording(error.what());
  }
  // The interceptors were added only after a whole program's case had begun.
  if (unit_ == Unit::whole_program && settings_.needs_entry_points())
    process_.chain.begin_case(case_, /*is_replay_target=*/false);
  if (has_deadline_) watchdog_.start(*supervisor_, capture_);
  if (welcome->is_child) answer_flush_requests();
  if (!welcome->child_listener.empty()) invite_children(*welcome, settings_text);
}

/// On a full disk the supervisor can still judge cases and resume after them, from the messages
/// alone. It cannot do so for timed loops or a whole program, which therefore stand down.
void Session::open_supervisors_journal(const protocol::Welcome& welcome) {
  try {
    if (!welcome.problem.empty()) throw std::runtime_error(welcome.problem);
    open_journal(welcome.journal);
  } catch (const std::exception& error) {
    if (unit_ != Unit::cases) throw;
    lacks_journal_ = true;
    if (!picker_.is_resumed()) report_not_recording(error.what());
  }
}

void Session::start_recording() {
  if (benchmark_pass_.timing) {
    process_.journal.notice(journal::NoticeKind::unavailable, "the timing pass records nothing");
  } else if (settings_.profiling() && settings_.rival_of_cupti() == nullptr) {
    start_profiling();
  } else if (settings_.supervised()) {
    start_intercepting();
  }
  if (const auto note = os::env(protocol::restart_note_variable))
    process_.journal.notice(journal::NoticeKind::lasting_remark, *note);
}

void Session::ask_for_restart(const os::Variables& variables, const std::string& why) {
  if (supervisor_ == nullptr || unit_ != Unit::cases) return;
  std::fflush(nullptr);
  supervisor_->ask<protocol::Ack>(protocol::RestartRequest{variables, why});
}

void Session::make_room_for_cupti() {
  if (settings_.detail == settings::Detail::lines && settings_.profiling()) {
    const char* profile = settings_.profile == settings::Profile::on ? "on" : "failures";
    ask_for_restart(
        {{"GPUHARNESS_DETAIL", "timeline"}, {"GPUHARNESS_PROFILE", profile}},
        "gpuharness::capture needs device records, which keep lines from being counted");
  }
  std::set<settings::Shake> others = settings_.shakes;
  if (others.erase(settings::Shake::warps) == 0) return;
  ask_for_restart({{settings::shake_variable, settings::shake_list(others)}},
                  "gpuharness::capture needs CUPTI, which cannot share a process with warp delays");
}

void Session::start_shaking() {
  const shake::SessionHooks hooks{
      [this](const auto& change, CUcontext context) {
        return capture_.record_memory(change, context);
      },
      [this](const auto& variables, const auto& why) { ask_for_restart(variables, why); }};
  const shake::Shaking shaking = shake::add_interceptors(process_, settings_, hooks);
  if (!shaking.problem.empty()) say_what_is_missed("warps are not shaken: " + shaking.problem);
  // compute-sanitizer follows the annotations itself.
  if (shaking.pools != nullptr && !sanitizer_log_)
    capture::nvtx::follow_pools(process_.journal, *shaking.pools);
}

/// initcheck would take what an unchecked launch has written for uninitialised.
void Session::start_sampling_launches() {
  if (!sanitizer_log_ || !settings_.sanitized_launches ||
      settings_.sanitizers.back() == "initcheck")
    return;
  try {
    process_.chain.add<debughooks::LaunchSampler>(process_, instrument::SanitizerSwitch::start(),
                                                  *settings_.sanitized_launches);
  } catch (const std::runtime_error& error) {
    say_what_is_missed(std::string("every launch is checked, because ") + error.what());
  }
}

/// With profiling on, CUPTI records the launches, and the chain only disturbs them.
void Session::start_profiling() {
  start_shaking();
  if (settings_.use_cupti) meters::add_meter(process_, capture_, settings_.detail);
  if (settings_.cold_l2 && unit_ == Unit::timed_loops)
    process_.chain.add<shake::ColdCache>(intercept::Driver::installed(), process_.journal);
  capture::nvtx::collect(process_.journal, capture_);
  intercept::redirect_entry_points(process_);
  if (settings_.use_cupti) return capture_.start(settings_);
  process_.journal.notice(journal::NoticeKind::unavailable, "CUPTI is turned off for this program");
}

/// Without CUPTI the chain records the launches. cuda-gdb can then attach to this process, unless
/// the Sanitizer API is in use.
void Session::start_intercepting() {
  start_shaking();
  start_sampling_launches();
  process_.chain.add<intercept::LaunchRecorder>(process_);
  const char* rival = settings_.rival_of_cupti();
  if (rival != nullptr && settings_.profiling()) {
    process_.chain.add<intercept::AllocationTracker>(process_);
    process_.journal.notice(journal::NoticeKind::unavailable,
                            std::string("CUPTI cannot run beside ") + rival +
                                ", so only launches and allocations are recorded");
    if (settings_.measures_kernels())
      os::say(STDERR_FILENO, std::string("GPUHARNESS_DETAIL measures no kernels beside ") + rival);
  } else if (rival == nullptr && settings_.debug != settings::Debug::off) {
    debughooks::remember_programs_ptracer();
    auto& allocations = process_.chain.add<intercept::AllocationTracker>(process_);
    live_stop_ = &process_.chain.add<debughooks::StopAfterFailure>(
        debughooks::LaunchWait(process_, settings_.wait), allocations, *supervisor_, settings_);
  }
  intercept::redirect_entry_points(process_);
}

void Session::start_replay(const protocol::ReplayRequest& request) {
  is_replay_ = true;
  settings_.strict = false;
  settings_.sanitizers.clear();
  settings_.profile = settings::Profile::off;
  picker_.replay(request.target);
  picker_.run_only_these(request.only_cases);
  benchmark_pass_.names = {request.target.name};
  open_journal(request.is_for_children ? request.journal + "-" + std::to_string(getpid())
                                       : request.journal);
  child_request_ =
      request.is_for_children ? *os::env(protocol::replay_variable) : request.child_request;
  if (!request.child_preload.empty()) {
    preload_into_children(request.child_preload);
    setenv(protocol::replay_pid_variable, std::to_string(getpid()).c_str(), 1);
  }
  debughooks::add_interceptors_for(request.pass, process_, capture_, settings_);
  intercept::redirect_entry_points(process_);
  if (unit_ != Unit::whole_program) return;
  begin_program();
  begin_case(request.target.name);
}

/// With an empty path nobody will read the journal, and it is kept in memory.
void Session::open_journal(const std::string& path) {
  watchdog_.watch_thread(gettid());
  process_.journal.open(path.empty() ? os::Fd(memfd_create("gpuharness", MFD_CLOEXEC))
                                     : os::open_file(path, O_RDWR | O_CREAT | O_TRUNC));
  // Nothing marks where a benchmark program's start-up ends and its first benchmark's set-up
  // begins.
  begin_setup_scope(unit_ == Unit::timed_loops ? "(before the first timed loop of a process)"
                                               : "(start-up and global set-up)");
  if (started_late_) say_what_is_missed(missed_by_late_start);
}

void Session::say_what_is_missed(const std::string& text) {
  process_.journal.notice(journal::NoticeKind::lasting_remark, text);
  // A test may well check what its child prints.
  if (childs_link_ == nullptr) os::say(STDERR_FILENO, text);
}

void Session::report_not_recording(const std::string& why) {
  why_not_recording_ = why;
  if (childs_link_ == nullptr) os::say(STDERR_FILENO, "GPU work is not being recorded: " + why);
}

void Session::stand_down(const std::string& why) {
  supervisor_.reset();
  report_not_recording(why);
}

}  // namespace gpuharness::listeners

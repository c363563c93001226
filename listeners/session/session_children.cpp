// The members of Session that deal with other processes: the children of a case, and workers.
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "common/os/helper_thread.hpp"
#include "common/os/spawn.hpp"
#include "common/settings/origin.hpp"
#include "listeners/session/early_start.hpp"
#include "listeners/session/installation.hpp"
#include "listeners/session/session.hpp"

namespace gpuharness::listeners {

/// The CUDA driver then loads the harness into each child that starts CUDA.
void Session::invite_children(const protocol::Welcome& welcome,
                              const os::Variables& settings_text) {
  const os::Path injection = injection_library_path();
  std::error_code missing;
  if (!exists(injection, missing)) return;
  setenv(protocol::listener_variable, welcome.child_listener.c_str(), 1);
  setenv(protocol::child_defaults_variable,
         AdapterFacts{framework_, unit_, settings_text}.text().c_str(), 1);
  setenv(protocol::injection_variables[0], injection.c_str(), /*overwrite=*/0);
  if (!welcome.child_preload.empty()) preload_into_children(welcome.child_preload);
}

/// A child may outlive the case, as one of a pool does, so the end of the case is announced to it.
void Session::answer_flush_requests() {
  os::start_helper_thread([this] {
    while (childs_link_->wait_for_message()) {
      const std::lock_guard lock(ending_);
      if (!has_ended_) capture_.wait_and_flush(protocol::FlushRequest::longest_wait);
      childs_link_->send(protocol::Ack{});
    }
    if (childs_link_->is_intact()) process_.journal.stop();  // Nobody is left to read it.
  });
}

/// A replayed child ends at its fault, and its parent might wait for its answer for ever.
void Session::end_replay_of_parent() {
  const auto pid = os::to_unsigned(os::env(protocol::replay_pid_variable).value_or(""));
  if (pid && static_cast<pid_t>(*pid) != getpid()) kill(static_cast<pid_t>(*pid), SIGKILL);
}

const char* const* Session::delegate_to_workers(const std::string& lost_cases) {
  // compute-sanitizer is put in place by starting a process again, which a worker cannot be.
  if (settings_.sanitizing()) {
    os::say(STDERR_FILENO,
            "GPUHARNESS_SANITIZE cannot check workers; run the tests in one process");
    _exit(2);
  }
  const auto job = supervisor_ != nullptr
                       ? supervisor_->ask<protocol::WorkersJob>(protocol::Delegating{})
                       : std::nullopt;
  if (!job) return nullptr;
  const auto assignment = [](const char* name, const std::string& value) {
    return name + ("=" + value);
  };
  worker_launcher_ = {"/usr/bin/env",
                      assignment(protocol::controller_variable, std::to_string(getpid())),
                      assignment(protocol::lost_cases_variable, lost_cases),
                      assignment(protocol::cases_variable, protocol::cases_wanted),
                      assignment(settings::command_id_variable, job->command_id),
                      tool_path(),
                      "supervise-worker"};
  worker_launcher_words_ = os::argument_vector(worker_launcher_);
  return worker_launcher_words_.data();
}

}  // namespace gpuharness::listeners

// `gpuharness doctor`, which checks step by step that this machine can trace and debug. It prints a
// line for each check, and a remedy for each that fails.
#include <fmt/format.h>
#include <unistd.h>

#include <functional>

#include "common/settings/table.hpp"
#include "tool/commands/commands.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/report/units.hpp"
#include "tool/results/line_file.hpp"
#include "tool/support/probe.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::commands {
namespace {

/// A check may take this many times GPUHARNESS_WAIT_SECONDS.
constexpr int waits_per_check = 3;

struct Check {
  const char* name;
  bool is_possible = true;  ///< It is false if an earlier check that this one needs has failed.
  std::function<std::string()> run;  ///< It returns what it found, or throws what is wrong.
  const char* remedy;
  bool is_optional = false;  ///< If it fails, a feature gives less, and the exit code stays 0.
};

void print_check(const char* outcome, const char* name, const std::string& text) {
  const std::string columns = fmt::format("{:<8}{:<18}", outcome, name);
  os::Strings lines = os::split(text, "\n");
  for (auto& line : lines) line = os::printable(line);
  const std::string line_break = "\n" + std::string(columns.size(), ' ');
  os::write_all(STDOUT_FILENO, columns + os::join(lines, line_break) + "\n");
}

/// Yama is the Linux security module that limits which processes a debugger may attach to.
std::string check_ptrace_is_allowed() {
  const auto level = os::trim(os::read_tail("/proc/sys/kernel/yama/ptrace_scope", 16));
  if (level.empty() || level == "0") return "not restricted by Yama";
  if (level == "1") return "Yama level 1: a test admits its own supervisor";
  if (level == "2" && geteuid() == 0) return "Yama level 2, as root";
  throw std::runtime_error("Yama level " + level + " forbids debugging");
}

class Doctor {
 public:
  /// Returns whether every check passed.
  bool run_checks() {
    const bool driver =
        passes({.name = "driver",
                .run = [&] { return run_probe("driver"); },
                .remedy = "install NVIDIA's driver; in a container, start it with --gpus"});
    const bool gpu =
        passes({.name = "GPU",
                .is_possible = driver,
                .run = [&] { return run_probe("gpus"); },
                .remedy = "check that nvidia-smi lists one, and check CUDA_VISIBLE_DEVICES"});
    const bool cupti = passes(
        {.name = "CUPTI",
         .is_possible = driver,
         .run = [&] { return run_probe("cupti"); },
         .remedy = "install a CUPTI no newer than the driver, or name one in GPUHARNESS_CUPTI"});
    const bool no_rival = passes({.name = "rival tools",
                                  .run = [&] { return run_probe("rivals"); },
                                  .remedy = "run outside that tool, or unset its variable"});
    const bool traces = passes(
        {.name = "capture",
         .is_possible = gpu && cupti && no_rival,
         .run = [&] { return trace_a_kernel(); },
         .remedy =
             "try the CUPTI of the toolkit that matches the driver, through GPUHARNESS_CUPTI"});
    run_debugger_checks(driver, gpu && no_rival);
    passes({.name = "Sanitizer API",
            .is_possible = gpu && no_rival,
            .run = [&] { return run_probe("stores"); },
            .remedy = "install the toolkit's compute-sanitizer; without it a wrong value is traced "
                      "to its launch, but not to its line and thread",
            .is_optional = true});
    for (const auto& [name, detail] :
         {std::pair("line counts", "lines"), std::pair("counters", "counters")}) {
      passes({.name = name,
              .is_possible = traces,
              .run = [this, detail = detail] { return measure_a_kernel(detail); },
              .remedy = "see above; without this, gpuharness profile gives only times and the "
                        "possible occupancy",
              .is_optional = true});
    }
    return all_passed_;
  }

 private:
  void run_debugger_checks(bool has_driver, bool has_usable_gpu) {
    const bool gdb =
        passes({.name = "cuda-gdb",
                .run = [&] { return cuda_gdb_version(); },
                .remedy = "cuda-gdb comes with the CUDA toolkit, and as the package cuda-gdb"});
    const bool library =
        passes({.name = "debugger library",
                .is_possible = has_driver,
                .run = [] { return debugger::find_debugger_library().string(); },
                .remedy = "it comes with the driver, often as the package libcudadebugger1"});
    const bool ptrace = passes(
        {.name = "ptrace",
         .run = check_ptrace_is_allowed,
         .remedy =
             "set kernel.yama.ptrace_scope to 0 or 1; give a container --cap-add SYS_PTRACE"});
    passes({.name = "kernel stop",
            .is_possible = has_usable_gpu && gdb && library && ptrace,
            .run = [&] { return stop_in_a_kernel(); },
            .remedy = "use the cuda-gdb of the toolkit that matches the driver, and close other "
                      "debuggers on this GPU"});
  }

  /// Runs a check and prints its line.
  bool passes(const Check& check) {
    if (!check.is_possible) {
      print_check("skipped", check.name, "needs a check above that failed");
      return false;
    }
    try {
      print_check("ok", check.name, check.run());
      return true;
    } catch (const std::exception& error) {
      print_check(check.is_optional ? "missing" : "FAILED", check.name,
                  fmt::format("{}\nremedy: {}", error.what(), check.remedy));
      if (!check.is_optional) all_passed_ = false;
      return false;
    }
  }

  os::Path results_folder() const { return scratch_.path() / "results"; }

  /// Runs a program and returns its output, or throws that output if it fails. Everything that
  /// touches the CUDA driver runs in such a child, with a time limit, because it may hang or crash.
  std::string output_of(const os::Path& program, const std::string& argument,
                        const os::Variables& variables = {}) const {
    support::Command command{program, {program, argument}};
    for (const settings::Row& row : settings::table()) {
      if (row.in_doctor == settings::InDoctor::unset) command.environment.erase(row.variable());
    }
    command.environment["GPUHARNESS_DIR"] = results_folder();
    for (const auto& [name, value] : variables) command.environment[name] = value;

    const os::Path log = scratch_.path() / "log";
    const os::Seconds limit = settings_.wait * waits_per_check;
    const auto exit = support::run_logged(command, log, limit);
    std::string output = os::trim(os::read_tail(log, 1500));
    if (!exit) throw std::runtime_error("no answer within " + os::seconds_text(limit.count()));
    if (!exit->ok()) throw std::runtime_error(output.empty() ? exit->describe() : output);
    return output;
  }

  /// The probe is a small attached program that answers one question about the machine. For the
  /// question "case", it runs a case that launches one kernel.
  std::string run_probe(const std::string& question, const os::Variables& variables = {}) const {
    return output_of(support::probe_program(), question, variables);
  }

  std::string cuda_gdb_version() const {
    const os::Path gdb = debugger::find_cuda_gdb(settings_);
    const auto lines = os::split(output_of(gdb, "--version"), "\n");
    // The toolkit's cuda-gdb is a script, which may say something before it starts the debugger.
    for (const char* start : {"NVIDIA (R)", "GNU gdb"}) {
      for (const auto& line : lines) {
        if (line.starts_with(start)) return gdb.string() + ": " + line;
      }
    }
    return gdb.string() + ": its version is not in what it prints";
  }

  results::Result profile_probe(const char* detail) const {
    run_probe("case", {{"GPUHARNESS_PROFILE", "on"}, {"GPUHARNESS_DETAIL", detail}});
    const auto root = [&] { return results_folder(); };
    auto result = results::find_attempt("Doctor.Probe", root, results::Prefer::newest).result;
    if (!result.capture.complete) throw std::runtime_error(result.capture.reason);
    return result;
  }

  std::string measure_a_kernel(const char* detail) const {
    const results::Result result = profile_probe(detail);
    if (results::has_lines(result)) return "counted the instructions of a kernel";
    if (result.counters.empty() || !analysis::bound_of(result.counters[0]))
      throw std::runtime_error("the kernel that was launched was not measured");
    return "read the hardware counters of a kernel";
  }

  std::string trace_a_kernel() const {
    const results::Result result = profile_probe("timeline");
    if (result.totals.kernels != 1 || result.totals.gpu_ns == 0) {
      throw std::runtime_error("the kernel that was launched is not in the trace");
    }
    return "traced a kernel that ran for " + report::duration_text(result.totals.gpu_ns);
  }

  std::string stop_in_a_kernel() const {
    // With a script, even an empty one, the debugger needs no terminal and ends by itself.
    const os::Path script = scratch_.path() / "nothing.gdb";
    os::write_file(script, "");
    const std::string output = run_probe("case", {{"GPUHARNESS_DEBUG_SCRIPT", script}});
    if (output.find("[gpuharness] stopped in launch 1") == std::string::npos) {
      throw std::runtime_error(output);
    }
    if (output.find("attach was denied") != std::string::npos) {
      return "cuda-gdb stopped in a kernel of a replay; it may not attach to a live test";
    }
    return "cuda-gdb attached and stopped in a kernel";
  }

  settings::Settings settings_ = settings::parse(settings::gather());
  os::ScratchDir scratch_;
  bool all_passed_ = true;
};

}  // namespace

int doctor() { return Doctor().run_checks() ? 0 : 1; }

}  // namespace gpuharness::commands

#include <fmt/format.h>
#include <unistd.h>

#include <functional>

#include "tool/commands/commands.hpp"
#include "tool/debugger/tools.hpp"
#include "tool/report/units.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::commands {
namespace {

constexpr int patience = 3;  // Times GPUHARNESS_WAIT_SECONDS for each check.

class Doctor {
 public:
  int examine() {
    const bool driver = check(
        "driver", true, [&] { return ask("driver"); },
        "install NVIDIA's driver; in a container, start it with --gpus");
    const bool gpu = check(
        "GPU", driver, [&] { return ask("gpus"); },
        "check that nvidia-smi lists one, and check CUDA_VISIBLE_DEVICES");
    const bool cupti = check(
        "CUPTI", driver, [&] { return ask("cupti"); },
        "install a CUPTI no newer than the driver, or name one in GPUHARNESS_CUPTI");
    const bool alone = check(
        "rival tools", true, [&] { return ask("rivals"); },
        "run outside that tool, or unset its variable");
    check(
        "capture", gpu && cupti && alone, [&] { return prove_capture(); },
        "try the CUPTI of the toolkit that matches the driver, through GPUHARNESS_CUPTI");
    const bool gdb = check(
        "cuda-gdb", true, [&] { return gdb_version(); },
        "cuda-gdb comes with the CUDA toolkit, and as the package cuda-gdb");
    const bool library = check(
        "debugger library", driver, [] { return debugger::find_debugger_library().string(); },
        "it comes with the driver, often as the package libcudadebugger1");
    const bool ptrace =
        check("ptrace", true, ptrace_rule,
              "set kernel.yama.ptrace_scope to 0 or 1; give a container --cap-add SYS_PTRACE");
    check(
        "kernel stop", gpu && alone && gdb && library && ptrace, [&] { return prove_stop(); },
        "use the cuda-gdb of the toolkit that matches the driver, and close other debuggers on "
        "this GPU");
    return healthy_ ? 0 : 1;
  }

 private:
  bool check(const char* name, bool possible, const std::function<std::string()>& look,
             const char* remedy) {
    const auto print = [&](const char* verdict, const std::string& text) {
      os::Strings lines = os::split(text, "\n");
      for (auto& line : lines) line = os::printable(line);
      os::write_all(STDOUT_FILENO, fmt::format("{:<8}{:<18}{}\n", verdict, name,
                                               os::join(lines, "\n" + std::string(26, ' '))));
    };
    if (!possible) {
      print("skipped", "needs a check above that failed");
      return false;
    }
    try {
      print("ok", look());
      return true;
    } catch (const std::exception& error) {
      print("FAILED", fmt::format("{}\nremedy: {}", error.what(), remedy));
      healthy_ = false;
      return false;
    }
  }

  /// Everything that touches the driver runs in a child with a time limit.
  std::string output_of(const os::Path& program, const std::string& argument,
                        const os::Variables& settings = {}) const {
    support::Command command{program, {program, argument}};
    for (const auto* name : {"PROFILE", "DETAIL", "DEBUG", "DEBUG_SCRIPT", "STRICT", "USE_CUPTI"}) {
      command.environment.erase(std::string("GPUHARNESS_") + name);
    }
    command.environment["GPUHARNESS_DIR"] = scratch_.path() / "results";
    for (const auto& [name, value] : settings) command.environment[name] = value;
    const os::Seconds limit = settings_.wait * patience;
    const auto exit = support::run_logged(command, scratch_.path() / "log", limit);
    std::string output = os::trim(os::read_tail(scratch_.path() / "log", 1500));
    if (!exit) throw std::runtime_error("no answer within " + os::seconds_text(limit.count()));
    if (!exit->ok()) throw std::runtime_error(output.empty() ? exit->describe() : output);
    return output;
  }

  std::string ask(const std::string& question, const os::Variables& settings = {}) const {
    return output_of(os::own_executable().replace_filename("gpuharness-probe"), question, settings);
  }

  std::string gdb_version() const {
    const os::Path gdb = debugger::find_cuda_gdb(settings_);
    const auto lines = os::split(output_of(gdb, "--version"), "\n");
    return gdb.string() + (lines.empty() ? "" : ": " + lines[0]);
  }

  static std::string ptrace_rule() {
    const auto scope = os::trim(os::read_tail("/proc/sys/kernel/yama/ptrace_scope", 16));
    if (scope.empty() || scope == "0") return "not restricted by Yama";
    if (scope == "1") return "Yama level 1: a test admits its own supervisor";
    if (scope == "2" && geteuid() == 0) return "Yama level 2, as root";
    throw std::runtime_error("Yama level " + scope + " forbids debugging");
  }

  std::string prove_capture() const {
    ask("case", {{"GPUHARNESS_PROFILE", "on"}});
    const auto result =
        results::find_attempt(
            "Doctor.Probe", [&] { return scratch_.path() / "results"; }, results::Prefer::newest)
            .result;
    if (!result.capture.complete) throw std::runtime_error(result.capture.reason);
    if (result.totals.kernels != 1 || result.totals.gpu_ns == 0) {
      throw std::runtime_error("the kernel that was launched is not in the trace");
    }
    return "traced a kernel that ran for " + report::duration_text(result.totals.gpu_ns);
  }

  std::string prove_stop() const {
    const os::Path script = scratch_.path() / "nothing.gdb";
    os::write_file(script, "");
    const std::string output = ask("case", {{"GPUHARNESS_DEBUG_SCRIPT", script}});
    if (output.find("[gpuharness] stopped in launch 1") == std::string::npos) {
      throw std::runtime_error(output);
    }
    return output.find("attach was denied") == std::string::npos
               ? "cuda-gdb attached and stopped in a kernel"
               : "cuda-gdb stopped in a kernel of a replay; it may not attach to a live test";
  }

  settings::Settings settings_ = settings::parse(settings::gather());
  os::ScratchDir scratch_;
  bool healthy_ = true;
};

}  // namespace

int doctor() { return Doctor().examine(); }

}  // namespace gpuharness::commands

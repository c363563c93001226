#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "tool/debugger/stop_choice.hpp"
#include "tool/replay/replayer.hpp"
#include "tool/results/judged_scope.hpp"
#include "tool/support/path_map.hpp"

/// The tool's half of the replay passes. Each pass is one file in this folder, which registers it.
/// The supervisor and the commands run whichever passes apply, and name none of them.
namespace gpuharness::replay {

struct StopPlan;

/// Why passes are being run.
enum class Occasion {
  /// A case has just ended, and its preliminary result is saved. What a pass adds to it may still
  /// change the verdict, and is printed with it.
  before_verdict,
  after_verdict,      ///< The verdict of that case has been printed.
  after_program,      ///< The last test process of the run has ended.
  triage,             ///< `gpuharness triage`
  triage_against,     ///< `gpuharness triage --against`
  triage_under_tool,  ///< `gpuharness triage --under`
  debug,              ///< `gpuharness debug`
};

/// A command adds this if a failure does not recur. The supervisor's replays inherit the whole
/// environment of the run, so it does not apply to them.
constexpr const char* advice_on_environment =
    "a result stores only a few environment variables; if the failure needs another, set it here, "
    "or name it in GPUHARNESS_RECORD_ENV when the tests run";

/// One occasion to replay one attempt: what the passes are given, and what they have found so far.
struct Diagnosis {
  Occasion occasion;
  results::Attempt& attempt;
  const settings::Settings& settings;
  os::Seconds time_limit = settings.replay_limit;  ///< For all replays of one pass.

  /// The scope that `attempt` belongs to, before_verdict and after_verdict. It is null in a
  /// command, where the attempt was read from disk and its verdict stands.
  results::JudgedScope* scope = nullptr;
  /// The case has had its chance of a debugger while its process was still running.
  bool debugged_live = false;

  /// Says whether another stored attempt may be replayed too, and if so shows its command. It is
  /// set in `gpuharness triage`.
  std::function<bool(results::Attempt&)> may_replay;

  debugger::StopOptions stop;              ///< The options of `gpuharness debug`.
  support::PathMap moved_folders;          ///< That command looks for source files in them.
  const StopPlan* planned_stop = nullptr;  ///< A capsule says itself where to stop.
  std::string tool;  ///< The tool of `gpuharness triage --under`, and its arguments.
  os::Strings tool_arguments;
  std::string good_program;  ///< The program of `gpuharness triage --against`.
  /// The relative difference up to which that command takes two floating-point numbers as equal.
  std::optional<double> tolerance;

  /// How a pass brought the device fault back. A later pass can do the same, within what is left of
  /// the same time limit.
  struct ReproducedFault {
    std::shared_ptr<const Replayer> replayer;
    Selection selection;
    bool sanitizer_was_disabled = false;  ///< compute-sanitizer turned itself off in this program.
  };
  std::optional<ReproducedFault> reproduced_fault;

  /// Whether a replay may include the cases that ran before this one. They have passed, and no
  /// passing case is run again unless the user has asked for the replay.
  bool may_run_earlier_cases() const {
    return occasion != Occasion::before_verdict && occasion != Occasion::after_program;
  }

  bool result_changed = false;  ///< The caller of the passes must save the result.
  bool answered = false;        ///< A pass gave what the user's command asked for.
  bool failure_did_not_recur = false;
  /// For `gpuharness triage` to print, once all passes have run.
  os::Strings remarks;
  analysis::Findings findings_to_print;

  /// Before the verdict a finding goes by the rules, and may change the verdict. Afterwards it is
  /// only stored and printed.
  void add_finding(const analysis::Finding& finding);
  void remove_finding(const analysis::Finding& finding);
};

/// What a pass costs when the supervisor runs it unasked. Commands are not limited in this way.
struct Quota {
  /// Passes that give the same name share one count of GPUHARNESS_REPLAYS.
  const char* name;
  /// The pass is not started if the run's deadline leaves it less time than this.
  os::Seconds least_time{0};
  const char* command = "triage";  ///< With this one the user can make up for a refusal.
};

/// A pass holds no state of its own. Whatever it learns goes into the Diagnosis or its result.
class ReplayPass {
 public:
  virtual ~ReplayPass() = default;

  /// The supervisor asks this after every case, so it must be quick.
  virtual bool applies(const Diagnosis& diagnosis) const = 0;

  /// A pass without a quota always runs if it applies.
  virtual std::optional<Quota> quota(const Diagnosis& /*diagnosis*/) const { return std::nullopt; }

  /// It may throw only in a command, which then ends with the exception's message.
  virtual void run(Diagnosis& diagnosis) const = 0;

  /// Is called in place of run() if the quota is refused, so that the result can say what is
  /// missing.
  virtual void skip(Diagnosis& /*diagnosis*/, const std::string& /*why*/) const {}
};

/// Passes run from the lowest `order` to the highest, so each sees what those before it found.
void register_pass(int order, std::unique_ptr<const ReplayPass> pass);

/// A pass's file defines one such object, as in `const Registration<UnderTool> under_tool(60);`.
template <class Pass>
struct Registration {
  explicit Registration(int order) { register_pass(order, std::make_unique<Pass>()); }
};

/// Decides whether a pass may draw on its quota, and gives the reason if it may not. It may shorten
/// the time limit.
using QuotaCheck = std::function<std::optional<std::string>(const Quota&, Diagnosis&)>;

bool any_pass_applies(const Diagnosis& diagnosis);

/// Runs each pass that applies. Without `check`, quotas are ignored.
void run_passes(Diagnosis& diagnosis, const QuotaCheck& check = {});

}  // namespace gpuharness::replay

// The adapter for a prebuilt Catch2.
#include <chrono>
#include <map>
#include <set>
#include <utility>

#include "common/protocol/invocation.hpp"
#include "harness/intercept/elf_symbols.hpp"
#include "listeners/catch2/catch2_view.hpp"
#include "listeners/prebuilt/framework.hpp"
#include "listeners/prebuilt/loaded_object.hpp"

namespace gpuharness::listeners::prebuilt {
namespace catch2 {

struct AssertionInfo {
  Catch::StringRef macro;
  Catch::SourceLineInfo place;
  Catch::StringRef expression;
  int disposition = 2;  ///< This is ResultDisposition::ContinueOnFailure.
};

/// Catch2 notes here whether the macro is to throw or to break.
using Reaction = std::array<bool, 8>;

struct Program {
  void** multi_reporter_vtable;
  void (*on_run_starting)(Catch::EventListenerBase*, const Catch::TestRunInfo&);
  Catch::EventListenerBase* multi_reporter;

  /// The constructor of an AssertionHandler, which is the one way to the RunContext in all
  /// versions.
  void (*make_handler)(void* handler, Catch::StringRef macro, const Catch::SourceLineInfo&,
                       Catch::StringRef expression, int disposition);
  // RunContext::handleMessage has one of these two forms.
  void (*handle_string)(void* context, const AssertionInfo&, int type, std::string&&, Reaction&);
  void (*handle_view)(void* context, const AssertionInfo&, int type, Catch::StringRef, Reaction&);
} program;

Catch::EventListenerBase& all_reporters() { return *program.multi_reporter; }

void add_assertion(Catch::ResultWas::OfType type, Catch::SourceLineInfo place,
                   std::string message) {
  struct {
    AssertionInfo info;
    std::array<bool, 4> reaction_and_completion;
    void* context;
    std::array<void*, 8> room_to_grow;
  } handler{{{}, place}};
  program.make_handler(&handler, {}, place, {}, handler.info.disposition);
  Reaction ignored{};
  if (program.handle_string != nullptr) {
    program.handle_string(handler.context, handler.info, type, std::move(message), ignored);
  } else {
    program.handle_view(handler.context, handler.info, type, {message.data(), message.size()},
                        ignored);
  }
}

#include <gpuharness/detail/catch2_listener.hpp>

struct Factory : Catch::EventListenerFactory {
  std::unique_ptr<Catch::EventListenerBase> create(const Catch::IConfig* config) const override {
    return std::make_unique<Catch2Listener>(config);
  }
};

void on_run_starting(Catch::EventListenerBase* reporter, const Catch::TestRunInfo& run) {
  program.multi_reporter = reporter;
  program.on_run_starting(reporter, run);
}

void listen(char** /*argv*/) {
  void** slot = program.multi_reporter_vtable + Catch::EventListenerBase::run_starting_slot;
  program.on_run_starting = reinterpret_cast<decltype(&on_run_starting)>(*slot);
  if (!intercept::overwrite_pointer(slot, reinterpret_cast<void*>(&on_run_starting)))
    throw std::runtime_error("Catch2's events cannot be intercepted");
  Catch::functions.registry().registerListener(std::make_unique<Factory>());
}

/// Returns whether all of them were found. The symbols spell out libstdc++'s types, so another
/// standard library has none of them.
bool find_functions(const LoadedObject& object) {
  const auto bind = [&]<class Function>(Function& function, const std::string& symbol) {
    function = reinterpret_cast<Function>(object.find(symbol));
    return function != nullptr;
  };
  const std::string handle_message =
      "_ZN5Catch10RunContext13handleMessageERKNS_13AssertionInfoENS_9ResultWas6OfTypeE";
  const std::string reaction = "RNS_17AssertionReactionE";
  const std::string of_result = "_ZNK5Catch15AssertionResult";
  Catch::Functions& all = Catch::functions;
  // clang-format off
  return (bind(program.handle_view, handle_message + "NS_9StringRefE" + reaction) ||
          bind(program.handle_string, handle_message + "ONSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE" + reaction)) &&
      bind(program.make_handler, "_ZN5Catch16AssertionHandlerC1ENS_9StringRefERKNS_14SourceLineInfoES1_NS_17ResultDisposition5FlagsE") &&
      bind(all.library_version, "_ZN5Catch14libraryVersionEv") &&
      bind(all.registry, "_ZN5Catch21getMutableRegistryHubEv") &&
      bind(all.sorted_cases, "_ZN5Catch21getAllTestCasesSortedERKNS_7IConfigE") &&
      bind(all.filter_cases, "_ZN5Catch11filterTestsERKSt6vectorINS_14TestCaseHandleESaIS1_EERKNS_8TestSpecERKNS_7IConfigE") &&
      bind(all.test_spec, "_ZNK5Catch6Config8testSpecEv") &&
      bind(all.seed, "_ZNK5Catch6Config7rngSeedEv") &&
      bind(all.shard_count, "_ZNK5Catch6Config10shardCountEv") &&
      bind(all.ok_to_fail, "_ZNK5Catch12TestCaseInfo8okToFailEv") &&
      bind(all.tags, "_ZNK5Catch12TestCaseInfo12tagsAsStringB5cxx11Ev") &&
      bind(all.is_ok, of_result + "4isOkEv") &&
      bind(all.has_expression, of_result + "13hasExpressionEv") &&
      bind(all.result_type, of_result + "13getResultTypeEv") &&
      bind(all.source_info, of_result + "13getSourceInfoEv") &&
      bind(all.message, of_result + "10getMessageEv") &&
      bind(all.expression, of_result + "20getExpressionInMacroB5cxx11Ev") &&
      bind(all.expansion, of_result + "21getExpandedExpressionB5cxx11Ev");
  // clang-format on
}

/// A later release is accepted for as long as it has neither added nor removed an event.
bool is_known_release(const LoadedObject& object) {
  const auto [major, minor] = Catch::functions.library_version();
  return major == 3 && minor >= 3 &&
         program.multi_reporter_vtable[Catch::EventListenerBase::fatal_error_slot] ==
             object.find("_ZN5Catch13MultiReporter21fatalErrorEncounteredENS_9StringRefE");
}

}  // namespace catch2

Framework find_catch2() {
  const LoadedObject object("_ZN5Catch21getMutableRegistryHubEv", "5Catch");
  catch2::program.multi_reporter_vtable = object.vtable_of("N5Catch13MultiReporterE");
  if (catch2::program.multi_reporter_vtable == nullptr) return {};
  Framework found{protocol::framework::catch2};
  if (!catch2::find_functions(object)) {
    found.obstacle =
        "Catch2's functions cannot be found in it, as after stripping, with link-time optimisation "
        "or with libc++; attach the program in CMake";
  } else if (!catch2::is_known_release(object)) {
    found.obstacle = "its Catch2 is not one of 3.3 to 3.16";
  } else {
    found.listen = catch2::listen;
  }
  return found;
}

}  // namespace gpuharness::listeners::prebuilt

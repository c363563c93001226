// The adapter for Catch2 3.3 and later. gpuharness_attach compiles it into the user's target, so
// that it sees the user's own Catch2. It must therefore compile as C++14. The source file that
// includes it defines GPUHARNESS_DEFAULTS first.
#pragma once

#include <gpuharness/adapter.h>

#include <catch2/catch_test_case_info.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/catch_version_macros.hpp>
#include <catch2/interfaces/catch_interfaces_config.hpp>
#include <catch2/internal/catch_run_context.hpp>
#include <catch2/internal/catch_test_case_registry_impl.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#include <chrono>
#include <gpuharness/detail/expose.hpp>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

static_assert(CATCH_VERSION_MAJOR > 3 || CATCH_VERSION_MINOR >= 3,
              "gpuharness needs Catch2 3.3 or later");

namespace gpuharness {
namespace detail {

GPUHARNESS_EXPOSE(Reporters, Catch::RunContext, m_reporter, Catch::IEventListenerPtr);

inline Catch::IEventListener& all_reporters() {
  return *member<Reporters>(static_cast<Catch::RunContext&>(Catch::getResultCapture()));
}

/// Reports an assertion as SUCCEED, SKIP or FAIL_CHECK would, but never throws or breaks.
inline void add_assertion(Catch::ResultWas::OfType type, Catch::SourceLineInfo place,
                          std::string message) {
  Catch::AssertionReaction ignored;
  Catch::getResultCapture().handleMessage(
      {{}, place, {}, Catch::ResultDisposition::ContinueOnFailure}, type, std::move(message),
      ignored);
}

#include <gpuharness/detail/catch2_listener.hpp>

/// This runs before the program's own static initialisers. They are then traced, and do not run a
/// second time when the program is started again under its supervisor.
__attribute__((constructor(101))) static void start_for_catch2() {
  static const char* const defaults[] = {GPUHARNESS_DEFAULTS nullptr};
  const gpuharness_adapter adapter{GPUHARNESS_ADAPTER_VERSION, "catch2", GPUHARNESS_UNIT_CASES,
                                   defaults};
  gpuharness_start(&adapter);
}

__attribute__((constructor)) static void listen_to_catch2() {
  const Catch::ListenerRegistrar<Catch2Listener> registrar("gpuharness");
}

}  // namespace detail
}  // namespace gpuharness

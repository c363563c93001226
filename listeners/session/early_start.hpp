#pragma once

#include <optional>
#include <string>

#include "common/os/environment.hpp"
#include "listeners/session/session.hpp"

/// The initialisers of shared libraries run before the adapter's. If one of them starts CUDA, the
/// CUDA runtime copies the driver's entry points before the harness can redirect them. Such a
/// program is started again with a preloaded library, which starts the harness in time.
namespace gpuharness::listeners {

/// What an adapter says of itself in gpuharness_start.
struct AdapterFacts {
  std::string framework;
  Unit unit = Unit::cases;
  os::Variables defaults;

  /// The text is kept in stored results, for their replays. Damaged text gives nothing.
  std::string text() const;
  static std::optional<AdapterFacts> from_text(const std::string& text);
};

/// Whether the program has started the CUDA driver, or has loaded it as the CUDA runtime does. Call
/// it before the harness loads the driver itself.
bool cuda_has_started();

/// Takes out of LD_PRELOAD and ASAN_OPTIONS what the tool has added, so that the program and its
/// children find the user's own values.
void restore_users_preload();

/// Has the harness start before CUDA in the children of this process. `link` leads to
/// libgpuharness_preload.so by a path without spaces.
void preload_into_children(const std::string& link);

}  // namespace gpuharness::listeners

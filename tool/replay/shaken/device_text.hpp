#pragma once

#include "common/protocol/shake_passes.hpp"
#include "tool/results/host_calls.hpp"

namespace gpuharness::replay {

/// The innermost frame in the user's own files, or else the innermost of all. Its line is 0 if the
/// kernel has no line table.
inline os::Frame place_of(const protocol::DeviceAccess& access) {
  const os::Stack users = results::users_frames(access.frames);
  if (!users.empty()) return users[0];
  return access.frames.empty() ? os::Frame{} : access.frames[0];
}

/// Gives " at stats.cu:12", or nothing.
inline std::string at_line_of(const protocol::DeviceAccess& access) {
  const os::Frame place = place_of(access);
  return place.line == 0 ? "" : " at " + results::short_place(place);
}

/// Gives "block (4,0,0) thread (7,0,0)".
inline std::string thread_of(const protocol::DeviceAccess& access) {
  return access.thread.empty() ? "a thread" : "block " + access.block + " thread " + access.thread;
}

inline void place_at(const protocol::DeviceAccess& access, analysis::Finding& finding) {
  finding.block = access.block;
  finding.thread = access.thread;
  const os::Frame place = place_of(access);
  if (place.line == 0) return;
  finding.file = place.file;
  finding.line = place.line;
}

}  // namespace gpuharness::replay

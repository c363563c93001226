#pragma once

#include <cstdint>

#include "common/journal/records.hpp"

/// Device work belongs to the scope whose call caused it, whenever it ran. CUPTI numbers calls in
/// one rising sequence for all threads, so a scope is a stretch of those numbers.
namespace gpuharness::capture::attribution {

void saw_call(std::uint32_t correlation);

/// The newest call so far; 0 if CUPTI has reported none.
std::uint32_t newest_call();

/// Counts a launch that was seen without CUPTI.
void saw_launch();

/// Changes with every call and every such launch; 0 before the first.
std::uint64_t activity();

/// What a call causes that is not the program's, or not to be counted.
enum Hidden : std::uint8_t { all_work = 1, memsets = 2, memory = 4 };
void hide(std::uint32_t correlation, Hidden what);
bool is_hidden(std::uint32_t correlation, Hidden what);

/// Leaves out the calls of this thread, or of all, and the work that they cause.
void pause(bool all_threads);
void resume();
bool paused();

/// Later calls belong to `scope`.
void begin(journal::ScopeId scope);

/// Work that no call explains, such as the body of a conditional graph node, goes to the current
/// scope: the one before it was flushed when it ended.
journal::ScopeId scope_of(std::uint32_t correlation);

}  // namespace gpuharness::capture::attribution

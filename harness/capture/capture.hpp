#pragma once

#include <optional>
#include <string>

#include "common/journal/records.hpp"
#include "common/settings/settings.hpp"

/// Records the process's CUDA work into the journal. It creates no context, clears no error and
/// makes no call on a test's thread that a test could notice.
namespace gpuharness::capture {

/// The tool that this process is running under, if CUPTI would harm it. CUPTI's own return codes do
/// not tell: under Nsight Systems and cuda-gdb it reports success.
/// An injected library with the file name `own_injection` is none.
std::optional<std::string> rival_tool(std::string_view own_injection = {});

/// Starts CUPTI, for good: nothing can debug this process's kernels afterwards.
/// Throws std::runtime_error with the cause and a remedy.
void start(const settings::Settings& settings);

/// The same for a region, if CUPTI is not yet running. Its records then stay out of the journal.
void start_on_demand(const settings::Settings& settings);
bool is_running();

/// Work that later calls cause belongs to `scope`.
void begin_scope(journal::ScopeId scope);

/// Waits for every context, for at most `limit`, and collects all records. What goes wrong is
/// written to the journal. Costs nothing if there has been no CUDA call since the last time.
/// Returns whether the device became idle.
bool settle(os::Seconds limit);

/// Only the wait.
bool wait_for_device(os::Seconds limit);

/// Leaves out what this thread does, or what all do, until it resumes or the scope ends.
void pause(bool all_threads);
void resume();

/// Collects all records without waiting for the device. Unfinished work is left without times.
void flush();

/// Whether a flush never returned. CUPTI's exit handlers would then hang too.
bool is_stuck();

/// CUPTI's number for a stream, which is the one in its records.
std::optional<std::uint32_t> stream_number(void* stream);

}  // namespace gpuharness::capture

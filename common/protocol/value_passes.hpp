#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "common/os/stack.hpp"
#include "common/os/text.hpp"
#include "common/values/noise.hpp"
#include "common/values/region.hpp"

/// The replays that trace a rejected value back to its store. Addresses differ from one replay to
/// the next, so memory is named by the ordinal of its allocation, and time by *steps*: the
/// process's allocations, launches, copies and memsets, counted together from 1.
namespace gpuharness::protocol {
namespace trace {

/// A __device__ or __managed__ variable counts as an allocation with this ordinal.
inline std::uint64_t ordinal_of_variable(std::string_view symbol) {
  return os::stable_hash(symbol) | std::uint64_t{1} << 63;
}
inline bool is_variable(std::uint64_t ordinal) { return ordinal >> 63 != 0; }

struct Place {
  std::uint64_t allocation = 0;  ///< It is 0 for memory that was not seen being allocated.
  std::uint64_t offset = 0;
  void fields(auto& visit) { visit(allocation, offset); }
};

/// Device data as the host received it: the result of a copy, or a managed or pinned allocation.
struct Handover {
  std::uint64_t step = 0;  ///< The copy, or the last step before the host could read the memory.
  bool is_copy = false;
  std::uint64_t allocation = 0;  ///< Where the data came from.
  values::Region from;           ///< Its start is an offset in that allocation.
  values::Region to;             ///< Its start is a host address.
  std::string content;
  /// Other host memory that the failing thread pointed to, and that begins as `content` does but
  /// then differs. One of them may be what the assertion expected.
  os::Strings lookalikes;
  void fields(auto& visit) { visit(step, is_copy, allocation, from, to, content, lookalikes); }
};

/// A change that an experiment makes to the program's data.
struct Alteration {
  enum class When { before_step, after_step };
  When when = When::after_step;
  std::uint64_t step = 0;
  /// Allocation 0 stands for the destination of the copy that `step` is.
  Place place;
  std::uint64_t length = 0;
  std::string bytes;  ///< If it is empty, the range is filled with values::Noise.
  void fields(auto& visit) { visit(when, step, place, length, bytes); }
};

/// Asks which step was the last to write a few bytes, up to and including `until_step`.
struct Watch {
  Place place;
  std::uint64_t width = 0;  ///< It is at most 8, and 0 if nothing is to be watched.
  std::uint64_t until_step = 0;
  /// If it is not 0, the watch takes the Windows of its report around this step, which is a launch.
  std::uint64_t inspected_step = 0;
  /// If it is not 0, the step of the case's launch with this number replaces both steps above.
  std::uint64_t launch = 0;
  bool sees_stores = false;  ///< Kernels are patched, from the inspected step on.
  bool has_graphs = false;   ///< Graphs are launched in those steps.
  void fields(auto& visit) {
    visit(place, width, until_step, inspected_step, launch, sees_stores, has_graphs);
  }
};

/// An instruction that stores.
struct StoreSite {
  std::string kernel;         ///< The symbol. It is empty if the kernel is not known.
  bool is_in_kernel = false;  ///< `offset` counts from the kernel's start, not from a callee's.
  std::uint64_t offset = 0;
  os::Stack frames;
  os::Frame users_code;  ///< The nearest line of the user's, if `frames` has none.
  void fields(auto& visit) { visit(kernel, is_in_kernel, offset, frames, users_code); }
};

struct Store {
  std::uint32_t site = 0;  ///< An index into Write::sites.
  std::string block;       ///< Such as "(4,0,0)".
  std::string thread;
  bool is_atomic = false;
  bool stored_final_value = false;  ///< It stored what the bytes held when the launch had ended.
  std::uint64_t mask = 0;           ///< The watched bits that it stored, unless it is atomic.
  void fields(auto& visit) { visit(site, block, thread, is_atomic, stored_final_value, mask); }
};

/// A step that gave the watched bytes their content.
struct Write {
  enum class Kind {
    allocation,
    launch,
    copy,
    memset,
    between_steps,  ///< The host wrote it directly, or through a call that is no step.
  };
  Kind kind = Kind::allocation;
  std::uint64_t step = 0;
  std::string stack;  ///< The host's, as os::stack_text gives it.

  std::uint64_t launch = 0;
  bool is_in_case = false;
  bool is_graph = false;
  std::string kernel;  ///< The symbol.
  std::uint64_t store_count = 0;
  std::vector<Store> stores;  ///< The latest of them, the oldest first.
  std::vector<StoreSite> sites;

  /// Where a copy took the bytes from, as of `source_step`. For an upload of what the host had
  /// downloaded before, that is the source of the download.
  Place source;
  std::uint64_t source_step = 0;

  void fields(auto& visit) {
    visit(kind, step, stack, launch, is_in_case, is_graph, kernel, store_count, stores, sites,
          source, source_step);
  }
};

/// A part of an allocation.
struct Window {
  Place start;
  std::string content;
  std::vector<std::uint64_t> pointers;  ///< The offsets that the launch's arguments point to.
  void fields(auto& visit) { visit(start, content, pointers); }
};

struct WatchReport {
  bool is_complete = false;  ///< The allocation was made, and the last step was reached.
  std::uint64_t allocation_bytes = 0;
  std::string allocation_stack;
  std::string variable;  ///< The symbol, if the allocation is a variable.
  std::string value;
  Write last_write;
  std::uint64_t next_launch_step = 0;  ///< The first launch after the last write, if any.
  bool has_graphs = false;             ///< The last write or a later launch is a graph's.

  std::vector<Window> inputs;  ///< What the inspected launch could reach, before it ran.
  Window before;               ///< The surroundings of the watched bytes, before that launch,
  std::string after;           ///< after it,
  std::string last;            ///< and at the last step.

  std::string why_no_stores;  ///< What kept the Sanitizer API from seeing stores.
  /// The offsets around the watched bytes that no store touched, after their own last write.
  std::uint64_t untouched_begin = 0;
  std::uint64_t untouched_end = 0;

  void fields(auto& visit) {
    visit(is_complete, allocation_bytes, allocation_stack, variable, value, last_write,
          next_launch_step, has_graphs, inputs, before, after, last, why_no_stores, untouched_begin,
          untouched_end);
  }
};

/// What one replay saw up to the first failed assertion of its case, or else to the case's end.
struct Report {
  bool failed = false;
  std::string file;
  int line = 0;
  std::string message;
  /// In an experiment, the later messages of the assertion on TraceValue::assertion_line.
  os::Strings later_messages;

  bool has_several_threads = false;  ///< More than one host thread has launched kernels.
  std::vector<Handover> handovers;   ///< The oldest comes first.
  bool lacks_handovers = false;      ///< Some did not fit into GPUHARNESS_SCAN_MB.
  std::string thread_stack;          ///< The bytes at the top of the failing thread's stack.

  os::Strings variables;  ///< The symbols of those that the program has looked up.
  WatchReport watch;

  void fields(auto& visit) {
    visit(failed, file, line, message, later_messages, has_several_threads, handovers,
          lacks_handovers, thread_stack, variables, watch);
  }
};

}  // namespace trace

namespace pass {

/// Does any of three things, and writes a packed trace::Report to `report_file`.
struct TraceValue {
  static constexpr const char* name = "trace-value";
  std::string report_file;
  bool keeps_handovers = false;
  std::vector<trace::Alteration> alterations;
  values::Noise noise;
  trace::Watch watch;
  int assertion_line = 0;
  os::Strings
      variables;  ///< Those of an earlier report, which are then known before they are used.
  void fields(auto& visit) {
    visit(report_file, keeps_handovers, alterations, noise, watch, variables, assertion_line);
  }
};

}  // namespace pass
}  // namespace gpuharness::protocol

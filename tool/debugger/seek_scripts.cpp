#include "tool/debugger/seek_scripts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tool/debugger/gdb_scripts.hpp"

namespace gpuharness::debugger::seek_scripts {
namespace {

/// The stops on the way would flood the terminal, so gdb's output goes to a log. The
/// heartbeat never stops the process; debughooks/heartbeat.hpp says what it is for.
constexpr const char* begin_script = R"(set $gpuharness_address = 0
set $gpuharness_store_break = 0
set $gpuharness_hold = 0
set $gpuharness_at_store = 0
define gpuharness-continue
  set $gpuharness_stopped = 0
  continue
  set $gpuharness_stopped = blockIdx.x * 0 + 1
end
if $gpuharness_stopped
  shell touch {scratch}/{entered}
  echo [gpuharness] going on from the entry to the place of the finding\n
end
set logging file {scratch}/seek.log
set logging redirect on
set logging enabled on
break gpuharness_heartbeat if 0
set $gpuharness_heartbeat = $bpnum
)";

/// cuda-gdb stops at the entry of each of a graph's kernels in turn.
constexpr const char* find_kernel_script = R"(while $gpuharness_stopped
  pipe info symbol $pc | sed -e 's/ + [0-9]* in section / in section /' -e 's/ in section .*//' -e 's/ //g' | grep -qxFf {scratch}/kernel-names
  if !$_shell_exitcode
    loop_break
  end
  gpuharness-continue
end
)";

/// Sets $gpuharness_address if the recorded offset is still on the recorded line. cuda-gdb gives
/// only the innermost line, so in code from another file it is enough to find a store there.
constexpr const char* check_offset_script = R"(if $gpuharness_stopped
  set $gpuharness_candidate = (long) $pc + {offset}
  pipe info symbol $pc | sed -n 's/.* + \([0-9]*\) in section .*/set $gpuharness_candidate -= \1/p' >{scratch}/to-entry.gdb
  source {scratch}/to-entry.gdb
  pipe info line *$gpuharness_candidate | cat >{scratch}/line
  shell grep -qFf {scratch}/file-names {scratch}/line
  if $_shell_exitcode
    pipe x/i $gpuharness_candidate | grep -qE '>:[[:space:]]*(@[!A-Z0-9]+ +)?(STG?|ATOMG?|REDG?)[. ]'
  else
    shell grep -q '^Line {line} of ' {scratch}/line
  end
  if !$_shell_exitcode
    set $gpuharness_address = $gpuharness_candidate
  end
end
)";

/// A line may have several addresses, and at-store.gdb compares $gpuharness_pc with each. A finding
/// without a device line has that of the launch, so the addresses may all be the host's. Only
/// device code has a section for each function.
constexpr const char* set_breakpoint_script = R"(if $gpuharness_stopped
  set cuda break_on_launch none
  if $gpuharness_address
    eval "break *%#lx", $gpuharness_address
  else
    {break_at_line}
  end
  if $bpnum > $gpuharness_heartbeat
    set $gpuharness_store_break = $bpnum
    pipe info breakpoints $bpnum | cat >{scratch}/breakpoint
    if !$gpuharness_address
      # gdb moves a breakpoint to a later line if the one that was asked for has no code.
      pipe info breakpoints $bpnum | grep -E ':{line}( |$)' >{scratch}/breakpoint
    end
    shell grep -oE ' 0x[0-9a-f]{{16}} ' {scratch}/breakpoint >{scratch}/addresses
    shell sed 's#.*#pipe info symbol & | cat >>{scratch}/sections#' {scratch}/addresses >{scratch}/sections.gdb; : >{scratch}/sections
    source {scratch}/sections.gdb
    shell grep -q ' in section [^ ]*\.text\.' {scratch}/sections
    if $_shell_exitcode
      delete $gpuharness_store_break
      set $gpuharness_store_break = 0
    end
    shell (echo 'set $gpuharness_at_store = 0'; sed 's/.*/set $gpuharness_at_store |= $gpuharness_pc ==&/' {scratch}/addresses) >{scratch}/at-store.gdb
  end
end
)";

/// cuda-gdb tests a breakpoint's condition in every thread that waits there, at every stop, which
/// takes seconds on a full GPU. So two plain breakpoints take turns, and neither lets the wanted
/// thread past the store. One is the store's. The other holds that thread where it is, or at the
/// entry if its block has not started, while the threads at the store go on.
constexpr const char* seek_thread_script = R"(if $gpuharness_stopped && $gpuharness_store_break
  shell date +%s >{scratch}/started
  set $gpuharness_entry = (long) $pc
  set $gpuharness_has_started = 0
  set $gpuharness_turn = 0
  while 1
    set $gpuharness_pc = 0
    pipe info cuda threads {thread} | grep -m1 -oE ' 0x[0-9a-f]{{16}}' | sed 's/^/set $gpuharness_pc =/' >{scratch}/pc.gdb
    source {scratch}/pc.gdb
    source {scratch}/at-store.gdb
    if $gpuharness_at_store
      cuda {thread}
      loop_break
    end
    if $gpuharness_has_started && !$gpuharness_pc
      quit
    end
    set $gpuharness_has_started = $gpuharness_pc != 0
    shell test $(($(date +%s) - $(cat {scratch}/started))) -lt {seconds}
    if $_shell_exitcode
      loop_break
    end
    # A second turn at the store steps one warp over it, in case the hold comes too soon for any.
    if ++$gpuharness_turn < 2 + $gpuharness_has_started
      gpuharness-continue
    else
      set $gpuharness_turn = 0
      disable $gpuharness_store_break
      eval "break *%#lx", $gpuharness_has_started ? $gpuharness_pc : $gpuharness_entry
      set $gpuharness_hold = $bpnum
      gpuharness-continue
      delete $gpuharness_hold
      set $gpuharness_hold = 0
      enable $gpuharness_store_break
    end
  end
end
)";

constexpr const char* reach_store_script = R"(if $gpuharness_hold
  delete $gpuharness_hold
end
if $gpuharness_stopped && $gpuharness_store_break
  enable $gpuharness_store_break
  set $gpuharness_pc = (long) $pc
  source {scratch}/at-store.gdb
  if !$gpuharness_at_store
    gpuharness-continue
    set $gpuharness_pc = (long) $pc
    source {scratch}/at-store.gdb
  end
end
)";

constexpr const char* end_script = R"(if $gpuharness_store_break
  delete $gpuharness_store_break
end
delete $gpuharness_heartbeat
set logging enabled off
set logging redirect off
set logging file gdb.txt
if $gpuharness_stopped
  cuda kernel block thread
  frame
end
)";

std::string is_thread_expression(const ThreadCoordinates& of) {
  return fmt::format(
      "blockIdx.x == {} && threadIdx.x == {} && blockIdx.y == {} && threadIdx.y == {} && "
      "blockIdx.z == {} && threadIdx.z == {}",
      of.block[0], of.thread[0], of.block[1], of.thread[1], of.block[2], of.thread[2]);
}

/// The folder is left out, because the result may come from another machine's source tree.
std::string base_name_of(const Destination& destination) {
  return destination.file.substr(destination.file.rfind('/') + 1);
}

/// cuda-gdb takes a name from the cubin, where the last byte that is not ASCII has become three
/// octal digits, and all before it part of the folder.
std::string name_in_cubin(const std::string& name) {
  for (std::size_t i = name.size(); i-- > 0;) {
    const auto byte = static_cast<unsigned char>(name[i]);
    if (byte >= 0x80) return fmt::format("{:o}{}", byte, name.substr(i + 1));
  }
  return name;
}

/// gdb has no way to escape a quotation mark or a line feed in a file's name.
std::string break_at_line(const Destination& destination) {
  const std::string name = name_in_cubin(base_name_of(destination));
  const bool is_harmless = std::all_of(name.begin(), name.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("._+- ").find(c) != std::string::npos;
  });
  if (name.empty() || !is_harmless) return "echo the file's name cannot be given to gdb\\n";
  return fmt::format(R"(break -source "{}" -line {})", name, destination.line);
}

/// gdb may leave out a template's return type, and may set spaces in its own way.
std::string kernel_names(const std::string& demangled) {
  std::string name = os::join(os::split(demangled, " \n"), "");
  if (!demangled.starts_with("void ")) return name + "\n";
  return name + "\n" + name.substr(4) + "\n";
}

std::string echo_line(const std::string& own_text) {
  return "echo [gpuharness] " + own_text + "\\n\n";
}

std::string if_else(const std::string& condition, const std::string& then,
                    const std::string& otherwise) {
  return "if " + condition + "\n" + then + "else\n" + otherwise + "end\n";
}

std::string report_thread(const Destination& destination, os::Seconds time_limit,
                          const std::string& place) {
  if (!destination.thread) return echo_line("this is the first thread to come to " + place);
  const std::string thread = destination.thread->text();
  return if_else(
      is_thread_expression(*destination.thread),
      echo_line(thread + " is in focus, the first time that it comes to " + place),
      echo_line(fmt::format("{} was not reached in {} (GPUHARNESS_WAIT_SECONDS), so this is {} in "
                            "another thread",
                            thread, os::seconds_text(time_limit.count()), place)));
}

}  // namespace

os::Strings prepare(const Destination& destination, os::Seconds time_limit,
                    const os::Path& scratch) {
  const ThreadCoordinates thread = destination.thread.value_or(ThreadCoordinates{});
  const std::string file = os::printable(name_in_cubin(base_name_of(destination)));
  os::write_file(scratch / "kernel-names", kernel_names(destination.graph_kernel));
  os::write_file(scratch / "file-names", "/" + file + "\"\n\"" + file + "\"\n");

  os::Strings scripts;
  const auto add = [&](const char* script) {
    scripts.push_back(fmt::format(
        fmt::runtime(script), fmt::arg("scratch", scratch.string()),
        fmt::arg("entered", gdb_scripts::entered_file), fmt::arg("line", destination.line),
        fmt::arg("offset", destination.code_offset.value_or(0)),
        fmt::arg("break_at_line", break_at_line(destination)), fmt::arg("thread", thread.text()),
        fmt::arg("seconds", static_cast<std::uint64_t>(time_limit.count()))));
  };
  add(begin_script);
  if (!destination.graph_kernel.empty()) add(find_kernel_script);
  if (destination.code_offset) add(check_offset_script);
  if (destination.line != 0) add(set_breakpoint_script);
  if (destination.thread) add(seek_thread_script);
  add(reach_store_script);
  add(end_script);
  return scripts;
}

std::string report(const Destination& destination, os::Seconds time_limit) {
  if (destination.line == 0) return {};
  const std::string moved =
      destination.code_offset
          ? echo_line("the store is not at its recorded address; the program may have been rebuilt")
          : "";
  return if_else(
      "$gpuharness_at_store",
      if_else("$gpuharness_address", report_thread(destination, time_limit, "the store"),
              moved + report_thread(destination, time_limit, "the line")),
      moved +
          if_else(
              "$gpuharness_store_break", echo_line("cuda-gdb stopped short of the store"),
              echo_line(
                  "cuda-gdb found no device code on that line, so this is the kernel's entry")));
}

}  // namespace gpuharness::debugger::seek_scripts

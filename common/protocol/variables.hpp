#pragma once

#include <array>

/// The environment variables through which gpuharness's processes find each other. None of them is
/// for users. Those that the CTest scripts set are in ctest_variables.hpp.
namespace gpuharness::protocol {

/// The supervisor sets this to "PID:FD:FD": its own pid, and the two sockets that the test process
/// inherits. Only a direct child of that pid may use them.
constexpr const char* supervisor_variable = "GPUHARNESS_INTERNAL_SUPERVISOR";

/// The supervisor sets this to the path of compute-sanitizer's log if it has started the test
/// process under that tool. The process is then no direct child, so it removes the variable and
/// puts its own parent's pid into `supervisor_variable`.
constexpr const char* sanitizer_log_variable = "GPUHARNESS_INTERNAL_SANITIZER_LOG";
/// The process writes its exit code to a file with the log's name and this suffix.
constexpr const char* exit_file_suffix = "-exit";

/// The supervisor of a restarted process sets this to what the result is to say about the restart.
constexpr const char* restart_note_variable = "GPUHARNESS_INTERNAL_RESTART_NOTE";

/// The path of a file that holds a ReplayRequest. A process that finds this variable is a replay,
/// and has no supervisor.
constexpr const char* replay_variable = "GPUHARNESS_INTERNAL_PLAN";

/// If the children of a replay are replayed too, they find the replay's own pid here.
constexpr const char* replay_pid_variable = "GPUHARNESS_INTERNAL_REPLAY_PID";

/// The name of the socket on which a supervisor waits for programs that are not attached: that of
/// `gpuharness run`, and the children of a case. The socket for hang deadlines has the same name
/// with `alarm_suffix` after it.
constexpr const char* listener_variable = "GPUHARNESS_INTERNAL_LISTENER";
constexpr const char* alarm_suffix = "-alarm";

/// The test's SKIP_RETURN_CODE, if it has that property. gpuharness's CTest scripts set this.
constexpr const char* skip_code_variable = "GPUHARNESS_INTERNAL_SKIP_CODE";

/// The library that CUDA and NVTX load into a program that is not attached, and the variables that
/// make them do so. A replay of such a program has the library preloaded instead.
constexpr const char* injection_library = "libgpuharness_injection.so";
inline constexpr std::array injection_variables{"CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"};

/// An attached program sets this if one of its shared libraries has started CUDA before its adapter
/// could run. It describes that adapter. The tool then starts the program with `preload_library`,
/// which starts the harness from that description, just before CUDA.
constexpr const char* early_adapter_variable = "GPUHARNESS_INTERNAL_EARLY_ADAPTER";
constexpr const char* preload_library = "libgpuharness_preload.so";

/// When `gpuharness run` shakes, it preloads that library too, and sets this to the path of
/// `injection_library`. A process that is not attached then loads it just before CUDA.
constexpr const char* library_variable = "GPUHARNESS_INTERNAL_LIBRARY";

/// If this is set, `preload_library` gives an adapter to a GoogleTest, Catch2 or pytest program
/// that has none. It holds the path of `injection_library`, or `cases_wanted` where it only tells
/// the tool that the program needs that treatment, as in a stored result.
constexpr const char* cases_variable = "GPUHARNESS_INTERNAL_CASES";
constexpr const char* cases_wanted = "on";

/// A test process gives its project's default settings to its children in this variable.
constexpr const char* child_defaults_variable = "GPUHARNESS_INTERNAL_CHILD_DEFAULTS";

/// A worker, such as one of pytest-xdist, and its supervisor have these two variables. They hold
/// the pid of the process that hands out the cases, and the folder that adapter.h describes.
constexpr const char* controller_variable = "GPUHARNESS_INTERNAL_CONTROLLER";
constexpr const char* lost_cases_variable = "GPUHARNESS_INTERNAL_LOST_CASES";

/// `gpuharness ctest` sets this to the path of its list of the tests.
constexpr const char* test_list_variable = "GPUHARNESS_INTERNAL_TEST_LIST";
/// Below that command, `preload_library` sets this in the first process of each test. It holds the
/// time of that moment and then the process's arguments, with the character 31 before each.
constexpr const char* test_start_variable = "GPUHARNESS_INTERNAL_TEST_START";

/// The capsule runner adds a character to this each time that it starts itself again.
constexpr const char* runner_restarts_variable = "GPUHARNESS_INTERNAL_RUNNER_RESTARTS";

/// This goes at the end of ASAN_OPTIONS together with `preload_library`. ASan would otherwise
/// refuse to run behind a preloaded library.
constexpr const char* asan_option_for_preload = "verify_asan_link_order=0";

}  // namespace gpuharness::protocol

#pragma once

#include <fcntl.h>

#include <vector>

#include "harness/intercept/process_state.hpp"
#include "tool/analysis/assembler.hpp"

namespace gpuharness::testing_support {

inline CUstream stream(std::uintptr_t number) {
  return reinterpret_cast<CUstream>(number << 8);  // NOLINT(performance-no-int-to-ptr)
}

/// Stands for the CUDA driver at the end of a chain.
inline const auto succeeds = [] { return CUDA_SUCCESS; };

/// All that a journal holds.
struct JournalContent {
  std::vector<journal::Scope> scopes;
  journal::Names names;

  explicit JournalContent(const os::Path& file) {
    analysis::Assembler assembler(os::open_file(file, O_RDONLY), {1 << 20});
    assembler.finish([&](journal::Scope&& scope) { scopes.push_back(std::move(scope)); });
    names = assembler.names();
  }
};

/// The state of a test process, with an open journal that is in its first scope.
struct RecordingProcess {
  os::ScratchDir scratch;
  intercept::ProcessState& state =
      *new intercept::ProcessState;  // An open journal is never closed.

  RecordingProcess() {
    state.journal.open(os::open_file(scratch.path() / "journal", O_RDWR | O_CREAT));
    state.journal.next_scope();
  }
  JournalContent read() const { return JournalContent(scratch.path() / "journal"); }
};

}  // namespace gpuharness::testing_support

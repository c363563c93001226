#pragma once

#include <string>
#include <string_view>

#include "harness/intercept/calls.hpp"

namespace gpuharness::intercept {

/// Passes a call on to the rest of the chain, and at its end to the CUDA driver. It refers to a
/// function on the caller's stack, so it must not be kept.
class Next {
 public:
  template <class Function>
  Next(const Function& function)
      : function_(&function), call_([](const void* self) -> CUresult {
          return (*static_cast<const Function*>(self))();
        }) {}

  CUresult operator()() const { return call_(function_); }

 private:
  const void* function_;
  CUresult (*call_)(const void*);
};

/// Groups of entry points, to be combined with |. Only the groups that some interceptor asks for
/// are redirected, so the program pays nothing for the others.
enum CallGroups : unsigned {
  launch_calls = 1,
  memory_calls = 2,  ///< Allocations, reservations and releases.
  transfer_calls = 4,
  context_calls = 8,
  copy_calls = 16,
  wait_calls = 32,
  pointer_calls = 64,  ///< Those that ProcessState::moved_memory has to answer.
  code_calls = 128,    ///< Those that unload device code, or get a graph ready to be launched.
};

struct FailedAssertion {
  std::string_view file;
  int line = 0;
  std::string_view message;
};

/// One link in the Chain. It sees a CUDA call before the driver does, and may act before or after
/// calling `next`, or replace the call by returning a result without it. Any thread may be calling.
class Interceptor {
 public:
  explicit Interceptor(unsigned groups) : groups_(groups) {}
  Interceptor(const Interceptor&) = delete;
  Interceptor& operator=(const Interceptor&) = delete;
  virtual ~Interceptor() = default;

  unsigned groups() const { return groups_; }

  virtual CUresult launch(const LaunchCall& /*call*/, Next next) { return next(); }
  virtual CUresult upload_graph(const UploadGraphCall& /*call*/, Next next) { return next(); }
  virtual CUresult allocate(const AllocationCall& /*call*/, Next next) { return next(); }
  virtual CUresult reserve(const ReserveCall& /*call*/, Next next) { return next(); }
  virtual CUresult release(const ReleaseCall& /*call*/, Next next) { return next(); }
  virtual CUresult transfer(const TransferCall& /*call*/, Next next) { return next(); }
  virtual CUresult copy(const CopyCall& /*call*/, Next next) { return next(); }
  virtual CUresult wait(const WaitCall& /*call*/, Next next) { return next(); }
  virtual CUresult destroy_context(const DestroyContextCall& /*call*/, Next next) { return next(); }

  /// `is_replay_target` is true in a replay, for the one case that the replay is about.
  virtual void begin_case(const std::string& /*name*/, bool /*is_replay_target*/) {}
  virtual void end_case() {}
  /// It follows end_case() if the device has finished the case's work without a fault.
  virtual void note_case_is_idle() {}
  /// The device has finished the work of a stretch of set-up without a fault.
  virtual void note_setup_is_idle() {}
  virtual void note_mapping(const NewMapping& /*mapping*/) {}
  /// The graph is about to be instantiated, or to update an executable graph.
  virtual void prepare_graph(CUgraph /*graph*/) {}
  /// A stream is about to be captured.
  virtual void prepare_capture() {}
  /// The stream is about to be destroyed.
  virtual void forget_stream(CUstream /*stream*/) {}
  /// A module or a library of device code is about to be unloaded.
  virtual void note_unloading() {}
  virtual void note_variable(const FoundVariable& /*variable*/) {}
  /// It is called on the thread of a failed assertion, before the assertion returns.
  virtual void note_failure(const FailedAssertion& /*failure*/) {}

 private:
  unsigned groups_;
};

}  // namespace gpuharness::intercept

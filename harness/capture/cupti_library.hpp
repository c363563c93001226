#pragma once

#include <cupti.h>

#include <optional>
#include <string>

#include "common/os/file.hpp"

namespace gpuharness::capture {

/// The functions of CUPTI that the harness uses. The library is loaded at run time, so an attached
/// program starts without it, and the tests can put a stand-in in its place.
struct Cupti {
  os::Path path;
  std::uint32_t api_version = 0;
  void* library = nullptr;  ///< The handle that dlopen gave.

  decltype(&cuptiGetResultString) result_string{};
  decltype(&cuptiSubscribe) subscribe{};
  decltype(&cuptiUnsubscribe) unsubscribe{};
  decltype(&cuptiEnableDomain) enable_domain{};
  decltype(&cuptiEnableCallback) enable_callback{};
  decltype(&cuptiGetCallbackName) callback_name{};
  decltype(&cuptiGetStreamIdEx) get_stream_id{};
  decltype(&cuptiGetContextId) context_id{};
  decltype(&cuptiActivityRegisterTimestampCallback) register_clock{};
  decltype(&cuptiActivityRegisterCallbacks) register_buffers{};
  decltype(&cuptiActivitySetAttribute) set_attribute{};
  decltype(&cuptiActivityEnable) enable_activity{};

  decltype(&cuptiActivityGetNextRecord) next_record{};
  decltype(&cuptiActivityGetNumDroppedRecords) dropped_records{};
  decltype(&cuptiActivityFlushAll) flush{};

  /// Loads `chosen`, or else the copy that the program has, or else the toolkit's. Starts nothing.
  /// Throws std::runtime_error if there is no driver or no CUPTI, or if they do not fit.
  static Cupti load(const os::Path& chosen);

  /// The number by which records refer to a stream. A default stream needs its `context`.
  std::optional<std::uint32_t> id_of_stream(CUcontext context, CUstream stream) const;

  /// Gives the library's path, its version and the driver's version, for use in a message.
  std::string describe() const;

  /// Throws std::runtime_error unless `result` is success.
  void check(CUptiResult result, const char* call) const;
};

/// Whether the executable itself links CUPTI, and so presumably wants its one subscriber slot.
bool program_links_cupti();

}  // namespace gpuharness::capture

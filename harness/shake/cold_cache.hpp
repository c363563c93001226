#pragma once

#include <map>
#include <mutex>

#include "common/journal/writer.hpp"
#include "harness/intercept/driver.hpp"
#include "harness/intercept/interceptor.hpp"

namespace gpuharness::shake {

/// GPUHARNESS_COLD_L2. It evicts the L2 cache before every launch, by filling a buffer of twice the
/// cache's size on the launch's stream. Neither the buffer nor the fill appears in the trace.
class ColdCache : public intercept::Interceptor {
 public:
  ColdCache(const intercept::Driver& driver, journal::Writer& journal)
      : Interceptor(intercept::launch_calls), driver_(driver), journal_(journal) {}

  CUresult launch(const intercept::LaunchCall& call, intercept::Next next) override;

 private:
  struct Buffer {
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
  };

  Buffer buffer_of_current_context();
  bool evict(CUstream stream);

  const intercept::Driver& driver_;
  journal::Writer& journal_;
  std::mutex mutex_;
  /// The key is the context's id. Its handle would not do, because cudaDeviceReset frees the buffer
  /// and keeps the handle.
  std::map<unsigned long long, Buffer> buffers_;
};

}  // namespace gpuharness::shake

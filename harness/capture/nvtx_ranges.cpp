#include <nvtx3/nvToolsExt.h>

#include "harness/capture/nvtx.hpp"

namespace gpuharness::capture::nvtx {
namespace {

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("gpuharness");
  return handle;
}

}  // namespace

void push(const char* name) {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &attributes);
}

void pop() { nvtxDomainRangePop(domain()); }

}  // namespace gpuharness::capture::nvtx

#include "harness/capture/nvtx_ranges.hpp"

#include <nvtx3/nvToolsExt.h>

namespace gpuharness::capture::nvtx {
namespace {

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("gpuharness");
  return handle;
}

nvtxEventAttributes_t named(const char* name) {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = name;
  return attributes;
}

}  // namespace

void push(const char* name) {
  const auto attributes = named(name);
  nvtxDomainRangePushEx(domain(), &attributes);
}

std::uint64_t start(const char* name) {
  const auto attributes = named(name);
  return nvtxDomainRangeStartEx(domain(), &attributes);
}

void end(std::uint64_t range) { nvtxDomainRangeEnd(domain(), range); }

void pop() { nvtxDomainRangePop(domain()); }

}  // namespace gpuharness::capture::nvtx

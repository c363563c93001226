// An NVTX tool that prints the ranges pushed in any domain.
#include <nvtx3/nvToolsExt.h>

#include <cstdio>

namespace {

const char* create_domain(const char* name) { return name; }

int push(const char* domain, const nvtxEventAttributes_t* range) {
  return std::printf("push %s/%s\n", domain, range->message.ascii);
}

int pop(const char* domain) { return std::printf("pop %s\n", domain); }

template <class Function>
NvtxFunctionPointer erased(Function* function) {
  return reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void (*)()>(function));
}

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  static_cast<const NvtxExportTableCallbacks*>(get_table(NVTX_ETID_CALLBACKS))
      ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size);
  *table[NVTX_CBID_CORE2_DomainCreateA] = erased(create_domain);
  *table[NVTX_CBID_CORE2_DomainRangePushEx] = erased(push);
  *table[NVTX_CBID_CORE2_DomainRangePop] = erased(pop);
  return 1;
}

#include "harness/capture/nvtx_collector.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <string>

#include "harness/capture/nvtx_memory.hpp"

namespace gpuharness::capture::nvtx {
namespace {

using journal::RangeEdge;
using journal::TextId;
using Attributes = const nvtxEventAttributes_t*;

struct Collector {
  journal::Writer& journal;
  const Capture& capture;
  TextId own_domain;
  std::atomic<nvtxRangeId_t> last_range{0};
};

/// NVTX's functions take no pointer of ours, and a process has only one NVTX tool.
Collector* collector = nullptr;
intercept::PoolListener* pool_listener = nullptr;

// The handle of a domain or of a registered string is simply the id of its text.
TextId text_of(const void* handle) { return reinterpret_cast<TextId>(handle); }
TextId text_of(const char* text) { return collector->journal.intern(text); }

/// The standard library's conversions would depend on the program's locale, so this encodes UTF-8.
TextId text_of(const wchar_t* text) {
  std::string utf8;
  for (; text != nullptr && *text != 0; ++text) {
    const auto code = std::char_traits<wchar_t>::to_int_type(*text);
    const int tail = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    utf8 += static_cast<char>(tail == 0 ? code : (0xff80U >> tail) | (code >> (6 * tail)));
    for (int i = tail - 1; i >= 0; --i) utf8 += static_cast<char>(0x80 | ((code >> (6 * i)) & 63));
  }
  return collector->journal.intern(utf8);
}

TextId text_of(Attributes attributes) {
  switch (attributes != nullptr ? attributes->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return text_of(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return text_of(attributes->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return text_of(attributes->message.registered);
    default:
      return 0;
  }
}

/// The harness's own ranges are left out, because the trace draws cases from their scopes.
void record(RangeEdge edge, const void* domain, TextId name, nvtxRangeId_t id = 0) {
  if (domain != nullptr && text_of(domain) == collector->own_domain) return;
  collector->journal.append(journal::Range{os::now_ns(), name, text_of(domain), id, edge});
}

/// NVTX has each of these functions for narrow text, wide text and event attributes.
template <class Text>
struct Api {
  static void mark_in(void* domain, Text text) { record(RangeEdge::mark, domain, text_of(text)); }
  static int push_in(void* domain, Text text) {
    record(RangeEdge::push, domain, text_of(text));
    return NVTX_NO_PUSH_POP_TRACKING;
  }
  static nvtxRangeId_t start_in(void* domain, Text text) {
    const auto id = ++collector->last_range;
    record(RangeEdge::start, domain, text_of(text), id);
    return id;
  }
  static void mark(Text text) { mark_in(nullptr, text); }
  static int push(Text text) { return push_in(nullptr, text); }
  static nvtxRangeId_t start(Text text) { return start_in(nullptr, text); }
  static TextId create_domain(Text text) { return text_of(text); }
  static TextId register_text(void* /*domain*/, Text text) { return text_of(text); }
  static void name_thread(std::uint32_t thread, Text text) {
    collector->journal.append(journal::Label{text_of(text), journal::Labelled::thread, thread});
  }
  static void name_stream(void* stream, Text text) {
    if (!collector->journal.is_open()) return;
    if (const auto id = collector->capture.stream_number(stream)) {
      collector->journal.append(journal::Label{text_of(text), journal::Labelled::stream, *id});
    }
  }
};

int pop_in(void* domain) {
  record(RangeEdge::pop, domain, 0);
  return NVTX_NO_PUSH_POP_TRACKING;
}
int pop_default() { return pop_in(nullptr); }
void end_in(void* domain, nvtxRangeId_t id) { record(RangeEdge::end, domain, 0, id); }
void end_default(nvtxRangeId_t id) { end_in(nullptr, id); }

/// One of NVTX's tables of function pointers, which a tool fills in.
class Module {
 public:
  Module(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &table_, &size_) == 0) size_ = 0;
  }

  template <class Function>
  void set(unsigned id, Function* function) const {
    if (id < size_ && table_[id] != nullptr) {
      *table_[id] = reinterpret_cast<NvtxFunctionPointer>(reinterpret_cast<void (*)()>(function));
    }
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned size_ = 0;
};

void install(const NvtxExportTableCallbacks& callbacks) {
  using Ex = Api<Attributes>;
  using Narrow = Api<const char*>;
  using Wide = Api<const wchar_t*>;

  const Module core(callbacks, NVTX_CB_MODULE_CORE);
  core.set(NVTX_CBID_CORE_MarkEx, Ex::mark);
  core.set(NVTX_CBID_CORE_MarkA, Narrow::mark);
  core.set(NVTX_CBID_CORE_MarkW, Wide::mark);
  core.set(NVTX_CBID_CORE_RangeStartEx, Ex::start);
  core.set(NVTX_CBID_CORE_RangeStartA, Narrow::start);
  core.set(NVTX_CBID_CORE_RangeStartW, Wide::start);
  core.set(NVTX_CBID_CORE_RangeEnd, end_default);
  core.set(NVTX_CBID_CORE_RangePushEx, Ex::push);
  core.set(NVTX_CBID_CORE_RangePushA, Narrow::push);
  core.set(NVTX_CBID_CORE_RangePushW, Wide::push);
  core.set(NVTX_CBID_CORE_RangePop, pop_default);
  core.set(NVTX_CBID_CORE_NameOsThreadA, Narrow::name_thread);
  core.set(NVTX_CBID_CORE_NameOsThreadW, Wide::name_thread);

  const Module domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainMarkEx, Ex::mark_in);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, Ex::start_in);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, end_in);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, Ex::push_in);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, pop_in);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, Narrow::register_text);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, Wide::register_text);
  domains.set(NVTX_CBID_CORE2_DomainCreateA, Narrow::create_domain);
  domains.set(NVTX_CBID_CORE2_DomainCreateW, Wide::create_domain);

  const Module driver(callbacks, NVTX_CB_MODULE_CUDA);
  driver.set(NVTX_CBID_CUDA_NameCuStreamA, Narrow::name_stream);
  driver.set(NVTX_CBID_CUDA_NameCuStreamW, Wide::name_stream);

  const Module runtime(callbacks, NVTX_CB_MODULE_CUDART);
  runtime.set(NVTX_CBID_CUDART_NameCudaStreamA, Narrow::name_stream);
  runtime.set(NVTX_CBID_CUDART_NameCudaStreamW, Wide::name_stream);
}

/// A range that is pushed with a payload may be popped without one, and the other way round, so
/// both kinds must be recorded. Payloads are not decoded.
void install_payload_events(const Extension& extension) {
  constexpr std::uint16_t payload_module = 2;
  constexpr std::size_t slot_of_mark = 2;  // The other four follow it.
  constexpr const char* name = "(NVTX payload)";
  using Narrow = Api<const char*>;
  const std::array functions{
      reinterpret_cast<std::intptr_t>(+[](void* domain) { Narrow::mark_in(domain, name); }),
      reinterpret_cast<std::intptr_t>(+[](void* domain) { return Narrow::push_in(domain, name); }),
      reinterpret_cast<std::intptr_t>(&pop_in),
      reinterpret_cast<std::intptr_t>(+[](void* domain) { return Narrow::start_in(domain, name); }),
      reinterpret_cast<std::intptr_t>(&end_in)};
  if (extension.module != payload_module || extension.segment_count == 0) return;
  const Extension::Slots& slots = extension.segments[0];
  if (slots.count >= slot_of_mark + functions.size())
    std::copy(functions.begin(), functions.end(), slots.functions + slot_of_mark);
}

bool become_nvtx_tool(journal::Writer& journal, const char* what_is_lost) {
  constexpr const char* variable = "NVTX_INJECTION64_PATH";
  const os::Path library = os::object_holding(&collector);
  const auto chosen = os::env(variable);
  if (chosen && *chosen != library) {
    journal.notice(journal::NoticeKind::lasting_remark,
                   std::string(what_is_lost) + ": they go to " + *chosen);
    return false;
  }
  // The variable must stay set, because each library in the process has its own copy of NVTX,
  // which reads the variable when it is first used.
  setenv(variable, library.c_str(), 1);
  return true;
}

}  // namespace

void collect(journal::Writer& journal, const Capture& capture) {
  if (become_nvtx_tool(journal, "NVTX ranges are not in the trace"))
    collector = new Collector{journal, capture, journal.intern("gpuharness")};
}

void follow_pools(journal::Writer& journal, intercept::PoolListener& listener) {
  if (become_nvtx_tool(journal, "NVTX's memory annotations are not followed"))
    pool_listener = &listener;
}

}  // namespace gpuharness::capture::nvtx

/// NVTX calls this in the library that NVTX_INJECTION64_PATH names.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t get_table) {
  namespace nvtx = gpuharness::capture::nvtx;
  const void* callbacks = get_table(NVTX_ETID_CALLBACKS);
  // A child process may inherit the variable without being profiled itself.
  if (nvtx::collector == nullptr || callbacks == nullptr) return 0;
  nvtx::install(*static_cast<const NvtxExportTableCallbacks*>(callbacks));
  return 1;
}

/// NVTX calls this for each of its extensions that the program uses.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtxExtension(
    void* extension) {
  namespace nvtx = gpuharness::capture::nvtx;
  const auto& used = *static_cast<const nvtx::Extension*>(extension);
  if (nvtx::collector != nullptr) nvtx::install_payload_events(used);
  if (nvtx::pool_listener != nullptr) nvtx::install_memory_annotations(used, *nvtx::pool_listener);
  return nvtx::collector != nullptr || nvtx::pool_listener != nullptr ? 1 : 0;
}

#include "tool/replay/values/store_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "common/os/library_code.hpp"

namespace gpuharness::replay {
namespace {

using protocol::trace::Store;
using protocol::trace::StoreSite;
using protocol::trace::Write;

using results::short_place;

os::Stack users_frames(const StoreSite* site) {
  return results::users_frames(site != nullptr ? site->frames : os::Stack{});
}

std::string kernel_that_made(const Write& write) {
  const StoreSite* site = deciding_store(write).site;
  const std::string& symbol = write.is_graph && site != nullptr ? site->kernel : write.kernel;
  return symbol.empty() ? "" : os::demangle(symbol);
}

/// The places of the launch's stores to the element, other than that of `deciding`.
os::Strings other_lines(const Write& write, const StoreSite& deciding) {
  const auto place_of = [](const StoreSite& site) {
    const os::Stack frames = users_frames(&site);
    return frames.empty() ? std::string() : short_place(frames[0]);
  };
  std::set<std::string> places;
  for (const StoreSite& site : write.sites) places.insert(place_of(site));
  places.erase(place_of(deciding));
  places.erase("");
  return {places.begin(), places.end()};
}

}  // namespace

DecidingStore deciding_store(const Write& write) {
  const auto may_decide = [](const Store& store) {
    return store.is_atomic || store.stored_final_value;
  };
  const auto last = std::find_if(write.stores.rbegin(), write.stores.rend(), may_decide);
  if (last == write.stores.rend()) return {};
  const bool is_only_thread =
      write.store_count == write.stores.size() &&
      std::all_of(write.stores.begin(), write.stores.end(), [&](const Store& other) {
        return !may_decide(other) || (other.block == last->block && other.thread == last->thread);
      });
  return {&*last, &write.sites.at(last->site), is_only_thread};
}

StoreText::StoreText(const results::Result& result)
    : labels_(result.kernel_labels()), calls_(result) {}

std::string StoreText::launch_and_line(const Write& write) {
  std::string text =
      write.is_in_case ? fmt::format("launch {}", write.launch) : "a launch before the case";
  const std::string kernel = kernel_that_made(write);
  if (!kernel.empty()) text += ", " + labels_.of(kernel);
  if (write.is_graph) text += kernel.empty() ? ", a graph" : " in a graph";
  const os::Stack frames = users_frames(deciding_store(write).site);
  if (!frames.empty()) return text + ", at " + short_place(frames[0]);
  return at_call(write.stack).empty() ? text : text + ", launched" + at_call(write.stack);
}

std::string StoreText::threads(const Write& write) {
  const auto [store, site, is_only_thread] = deciding_store(write);
  if (store == nullptr) return {};
  if (is_only_thread) return fmt::format(", block {} thread {}", store->block, store->thread);
  const bool all_atomic = std::all_of(write.stores.begin(), write.stores.end(),
                                      [](const Store& each) { return each.is_atomic; });
  return fmt::format(", in {} {} by several threads", write.store_count,
                     all_atomic ? "atomic operations" : "stores");
}

void StoreText::place_finding(const Write& write, analysis::Finding& finding) {
  finding.launch = write.is_in_case ? write.launch : 0;
  finding.kernel = kernel_that_made(write);
  const auto [store, site, is_only_thread] = deciding_store(write);
  const os::Stack frames = users_frames(site);
  const os::Frame& place = frames.empty() ? calls_.in(write.stack).frame : frames[0];
  finding.file = place.file;
  finding.line = place.line;
  if (site != nullptr && site->is_in_kernel) finding.code_offset = site->offset;
  if (!is_only_thread) return;
  finding.block = store->block;
  finding.thread = store->thread;
}

os::Strings StoreText::remarks(const Write& write, const std::string& why_no_stores) {
  const auto [store, site, is_only_thread] = deciding_store(write);
  if (site == nullptr) {
    return {"the store's line and thread are not known: " +
            (why_no_stores.empty() ? "the Sanitizer API saw none, and it does not see bulk copies"
                                   : why_no_stores)};
  }
  os::Strings lines;
  const os::Stack frames = users_frames(site);
  if (site->frames.empty()) {
    lines.emplace_back("the kernel has no line table; nvcc -lineinfo adds one");
  } else if (frames.empty()) {
    lines.push_back("the store is in library code, at " + short_place(site->frames[0]));
    if (site->users_code.line != 0)
      lines.back() +=
          "; the nearest code of yours in that kernel is at " + short_place(site->users_code);
  } else if (frames.size() > 1) {
    os::Strings callers;
    for (std::size_t i = 1; i < frames.size(); ++i) callers.push_back(short_place(frames[i]));
    lines.push_back("that line is called from " + os::join(callers, ", from "));
  }
  if (const os::Strings others = other_lines(write, *site); !others.empty())
    lines.push_back("the same launch also wrote the element at " + os::join(others, " and "));
  const bool overwrote =
      std::any_of(write.stores.begin(), write.stores.end(), [&, own = store](const Store& other) {
        return other.block != own->block || other.thread != own->thread;
      });
  if (is_only_thread && overwrote)
    lines.emplace_back("other threads of that launch stored other values to the element");
  return lines;
}

}  // namespace gpuharness::replay

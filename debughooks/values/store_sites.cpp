#include "debughooks/values/store_sites.hpp"

#include "common/debuginfo/device_lines.hpp"

namespace gpuharness::debughooks {
namespace {

using os::coordinates_text;

protocol::trace::StoreSite site_at(const std::optional<instrument::CodePlace>& place) {
  if (!place) return {};
  return {
      .kernel = std::string(place->kernel),
      .is_in_kernel = place->kernel == place->function,
      .offset = place->offset,
      .frames = debuginfo::device_frames(place->cubin, place->function, place->offset),
      .users_code = debuginfo::nearest_user_frame(place->cubin, place->function, place->offset)};
}

}  // namespace

void StoreSites::add_to(protocol::trace::Write& write, const instrument::SeenStores& seen,
                        const std::string& value, instrument::StoreWatch& watch) {
  std::uint64_t final_bits = 0;
  value.copy(reinterpret_cast<char*>(&final_bits), sizeof final_bits);
  write.store_count = seen.count;
  std::map<std::uint64_t, std::uint32_t> index_of_pc;
  for (const instrument::LoggedStore& store : seen.latest) {
    const auto [index, is_new_here] = index_of_pc.try_emplace(store.pc, write.sites.size());
    if (is_new_here) {
      const auto [site, is_new] = by_kernel_and_pc_.try_emplace({write.kernel, store.pc});
      if (is_new) site->second = site_at(watch.locate(store.pc));
      write.sites.push_back(site->second);
    }
    const bool is_atomic = store.mask == 0;
    write.stores.push_back({index->second, coordinates_text(store.block),
                            coordinates_text(store.thread), is_atomic,
                            !is_atomic && (final_bits & store.mask) == store.value, store.mask});
  }
}

}  // namespace gpuharness::debughooks

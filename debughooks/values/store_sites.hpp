#pragma once

#include <map>
#include <string>

#include "common/protocol/value_passes.hpp"
#include "harness/instrument/store_watch.hpp"

namespace gpuharness::debughooks {

/// Turns the device's log of stores into source lines and threads.
class StoreSites {
 public:
  /// Adds the stores of one launch to its `write`. `value` is what the launch left behind.
  void add_to(protocol::trace::Write& write, const instrument::SeenStores& seen,
              const std::string& value, instrument::StoreWatch& watch);

 private:
  /// A site is looked up once, because reading a line table is slow.
  std::map<std::pair<std::string, std::uint64_t>, protocol::trace::StoreSite> by_kernel_and_pc_;
};

}  // namespace gpuharness::debughooks

#pragma once

#include <gpuharness/detail/region.hpp>
#include <memory>
#include <string>

#include "common/journal/records.hpp"

namespace gpuharness::testing_support {

/// Makes up the records of a region, one API call at a time. It hides the library's own headers,
/// whose namespace `capture` cannot be in one file with the public function of that name.
class MadeUpRegion {
 public:
  MadeUpRegion();

  MadeUpRegion& call(const std::string& name);

  // These add what the latest call caused.
  MadeUpRegion& work(journal::WorkKind kind, const std::string& name, std::uint64_t bytes = 0,
                     std::uint32_t stream = 7);
  /// A size of 0 makes it a release.
  MadeUpRegion& memory(std::uint64_t address, std::uint64_t bytes,
                       journal::MemoryKind kind = journal::MemoryKind::device);

  // These add a call together with its launch.
  MadeUpRegion& launch(const std::string& symbol);
  MadeUpRegion& graph_launch(std::uint32_t stream);

  std::shared_ptr<detail::Region> closed();
  static std::shared_ptr<detail::Region> failed(const std::string& problem);

 private:
  struct Records;

  std::shared_ptr<Records> records_;
  std::uint32_t correlation_ = 0;
};

}  // namespace gpuharness::testing_support

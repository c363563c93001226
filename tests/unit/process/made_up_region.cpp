#include "tests/unit/process/made_up_region.hpp"

#include "listeners/gtest/region_events.hpp"

namespace gpuharness::testing_support {

struct MadeUpRegion::Records : capture::RegionRecords {
  journal::TextId text(const std::string& content) {
    names.texts[journal::id_of(content)] = content;
    return journal::id_of(content);
  }
};

MadeUpRegion::MadeUpRegion() : records_(std::make_shared<Records>()) {}

MadeUpRegion& MadeUpRegion::call(const std::string& name) {
  records_->scope.calls.push_back({{.name = records_->text(name), .correlation = ++correlation_}});
  return *this;
}

MadeUpRegion& MadeUpRegion::work(journal::WorkKind kind, const std::string& name,
                                 std::uint64_t bytes, std::uint32_t stream) {
  records_->scope.work.push_back({.name = records_->text(name),
                                  .bytes = bytes,
                                  .kind = kind,
                                  .correlation = correlation_,
                                  .stream = stream});
  return *this;
}

MadeUpRegion& MadeUpRegion::memory(std::uint64_t address, std::uint64_t bytes,
                                   journal::MemoryKind kind) {
  const auto change = bytes > 0 ? journal::MemoryChange::allocate : journal::MemoryChange::release;
  records_->scope.memory.add({correlation_, address, bytes, correlation_, 0, 0, change, kind}, 100);
  return *this;
}

MadeUpRegion& MadeUpRegion::launch(const std::string& symbol) {
  return call("cudaLaunchKernel").work(journal::WorkKind::kernel, symbol);
}

MadeUpRegion& MadeUpRegion::graph_launch(std::uint32_t stream) {
  call("cudaGraphLaunch");
  records_->scope.launches.push_back({{.correlation = correlation_, .stream = stream}});
  return *this;
}

std::shared_ptr<detail::Region> MadeUpRegion::closed() {
  records_->scope.memory.apply_pending(100);
  auto region = std::make_shared<detail::Region>();
  region->events.emplace(*records_);
  return region;
}

std::shared_ptr<detail::Region> MadeUpRegion::failed(const std::string& problem) {
  auto region = std::make_shared<detail::Region>();
  region->problem = problem;
  return region;
}

}  // namespace gpuharness::testing_support

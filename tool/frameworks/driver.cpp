#include "tool/frameworks/driver.hpp"

namespace gpuharness::frameworks {

const std::vector<const Driver*>& all_drivers() {
  static const std::vector<const Driver*> drivers{&gtest_driver(),  &benchmark_driver(),
                                                  &catch2_driver(), &pytest_driver(),
                                                  &custom_driver(), &program_driver()};
  return drivers;
}

const Driver& driver_for(const protocol::Invocation& invocation) {
  for (const Driver* driver : all_drivers()) {
    if (driver->name() == invocation.framework) return *driver;
  }
  return gtest_driver();
}

}  // namespace gpuharness::frameworks

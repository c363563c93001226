// The driver of a runner that the user has written an adapter for.

#include "tool/frameworks/driver.hpp"

namespace gpuharness::frameworks {
namespace {

class CustomDriver : public Driver {
 public:
  std::string_view name() const override { return protocol::framework::custom; }
  bool is_failure_code(int /*code*/) const override { return true; }
};

}  // namespace

const Driver& custom_driver() {
  static const CustomDriver driver;
  return driver;
}

}  // namespace gpuharness::frameworks

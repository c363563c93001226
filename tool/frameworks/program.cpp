// The driver of a program that has no adapter, which `gpuharness run` treats as a single case.

#include "tool/frameworks/driver.hpp"

namespace gpuharness::frameworks {
namespace {

class ProgramDriver : public Driver {
 public:
  std::string_view name() const override { return protocol::framework::program; }
  bool program_is_the_case() const override { return true; }

  protocol::Invocation alone(protocol::Invocation original,
                             const protocol::CaseRef& /*target*/) const override {
    return original;
  }
};

}  // namespace

const Driver& program_driver() {
  static const ProgramDriver driver;
  return driver;
}

}  // namespace gpuharness::frameworks

// The driver of pytest. Its options may come from files and plugins too, so it is the adapter that
// changes them for a replay.

#include "tool/frameworks/driver.hpp"

namespace gpuharness::frameworks {
namespace {

class PytestDriver : public Driver {
 public:
  std::string_view name() const override { return protocol::framework::pytest; }
  /// With --stepwise, a failure interrupts the run.
  bool is_failure_code(int code) const override { return code == 1 || code == 2; }
  bool leaves_line_open() const override { return true; }
};

}  // namespace

const Driver& pytest_driver() {
  static const PytestDriver driver;
  return driver;
}

}  // namespace gpuharness::frameworks

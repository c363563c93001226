// Lets the pytest suites use the device through ctypes.
#include "tests/subjects/any_suite.hpp"

extern "C" {
bool numbered_case(int number) { return run_numbered_case(number); }
void mark() { device::mark(1); }
void fault() { device::fault(); }
}

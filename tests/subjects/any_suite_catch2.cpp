// A Catch2 program that knows nothing of gpuharness.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/subjects/any_suite.hpp"

#define NUMBERED_CASE(number) \
  TEST_CASE("case " #number) { CHECK(run_numbered_case(number)); }

// clang-format off
NUMBERED_CASE(1) NUMBERED_CASE(2) NUMBERED_CASE(3) NUMBERED_CASE(4) NUMBERED_CASE(5)
NUMBERED_CASE(6) NUMBERED_CASE(7) NUMBERED_CASE(8) NUMBERED_CASE(9) NUMBERED_CASE(10)
NUMBERED_CASE(11) NUMBERED_CASE(12) NUMBERED_CASE(13) NUMBERED_CASE(14) NUMBERED_CASE(15)
NUMBERED_CASE(16) NUMBERED_CASE(17) NUMBERED_CASE(18) NUMBERED_CASE(19) NUMBERED_CASE(20)
NUMBERED_CASE(21) NUMBERED_CASE(22) NUMBERED_CASE(23) NUMBERED_CASE(24) NUMBERED_CASE(25)
NUMBERED_CASE(26) NUMBERED_CASE(27) NUMBERED_CASE(28) NUMBERED_CASE(29) NUMBERED_CASE(30)
NUMBERED_CASE(31) NUMBERED_CASE(32) NUMBERED_CASE(33) NUMBERED_CASE(34) NUMBERED_CASE(35)
NUMBERED_CASE(36) NUMBERED_CASE(37) NUMBERED_CASE(38) NUMBERED_CASE(39) NUMBERED_CASE(40)
    // clang-format on

    TEST_CASE("sections, and [generators]", "[.extra]") {
  const int launches = GENERATE(1, 2, 3);
  SECTION("launches") {
    for (int i = 0; i < launches; ++i) device::mark(i);
  }
  SECTION("waits") { CHECK(device::wait()); }
}

TEST_CASE("twin", "[.extra][a]") { device::mark(1); }
TEST_CASE("twin", "[.extra][b]") { SKIP("on purpose"); }
TEST_CASE("may fail", "[.extra][!mayfail]") { CHECK(1 + 1 == 3); }
TEST_CASE("should fail", "[.tagged][!shouldfail]") { CHECK(1 + 1 == 2); }
TEST_CASE("may fault", "[.tagged][!mayfail]") { device::fault(); }
TEST_CASE("ends in trouble", "[.extra]") { REQUIRE(run_numbered_case(3)); }

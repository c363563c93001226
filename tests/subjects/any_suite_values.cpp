// The program that calls any_suite_values.cu, under GoogleTest or Catch2.
extern "C" int tripled_element(int count);

#ifdef WITH_CATCH2
#include <catch2/catch_test_macros.hpp>
TEST_CASE("Values.Wrong") { REQUIRE(tripled_element(2048) == 3093); }
TEST_CASE("Values.Overrun") { REQUIRE(tripled_element(1984) == 3094); }
#else
#include <gtest/gtest.h>
TEST(Values, Wrong) { ASSERT_EQ(tripled_element(2048), 3093); }
TEST(Values, Overrun) { ASSERT_EQ(tripled_element(1984), 3094); }
#endif

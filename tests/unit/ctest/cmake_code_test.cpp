#include "tool/ctest/cmake_code.hpp"

#include <gtest/gtest.h>

namespace gpuharness::ctest {
namespace {

TEST(CmakeCode, ProtectsWhatCmakeWouldEvaluate) {
  EXPECT_EQ(code_of(Call{"f", {"", "a;[b", "${x}\\\"", "\r"}}), R"(f( "" "a;[b" "\${x}\\\"" "\r"))"
                                                                "\n");
  EXPECT_EQ(code_with_variable({"f", {"a"}}, "name"), "f(\"${name}\" \"a\")\n");
}

TEST(CmakeCode, AListKeepsItsItemsWhole) { EXPECT_EQ(cmake_list({"a;b", "c"}), "a\\;b;c"); }

TEST(CmakeCode, SplitsAListAsCmakeDoes) {
  EXPECT_EQ(items_of_cmake_list("a\\;b;;c[;]d;e"), (os::Strings{"a;b", "c[;]d", "e"}));
}

}  // namespace
}  // namespace gpuharness::ctest

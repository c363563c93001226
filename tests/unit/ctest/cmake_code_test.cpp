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

TEST(CmakeCode, ReadsBackWhatItWrote) {
  const std::vector<Call> calls{{"f", {"", "\")\ng(", "${x}\\", "\xff"}}, {"g", {}}};
  EXPECT_EQ(parse_calls(code_of(calls[0]) + code_of(calls[1])), calls);
}

TEST(CmakeCode, RefusesOtherCode) {
  for (const char* code : {"f", "f( \"a", "f( \"a\\", "f( a)\n", "f( \"a\""}) {
    EXPECT_THROW(parse_calls(code), std::runtime_error) << code;
  }
}

}  // namespace
}  // namespace gpuharness::ctest

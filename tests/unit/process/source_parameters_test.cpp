#include "common/debuginfo/source_parameters.hpp"

#include <gmock/gmock.h>

namespace gpuharness::debuginfo {
namespace {

std::string names_in(const std::string& source, std::uint32_t line = 1,
                     const std::string& signature = "void ns::k<a<int> >(int*, b<(c)1>)") {
  const auto names = parameter_names_in_source(source, line, signature);
  return names ? os::join(*names, "|") : "unknown";
}

TEST(SourceParameters, AreTheLastWordsOutsideBrackets) {
  EXPECT_EQ(
      names_in("__global__ void __launch_bounds__(64) k(const float* __restrict__ in, // a, b\n"
               "  Map<int, Pair<int, int>> map, /* ) */ int rows[4], ns::Mode mode = f(1, 2)) {"),
      "in|map|rows|mode");
  EXPECT_EQ(names_in("void k(void);"), "");
  EXPECT_EQ(names_in("extern \"C\" void in_c(int n)", 1, "in_c"), "n");
}

TEST(SourceParameters, AreEmptyWhereOnlyATypeStands) {
  EXPECT_EQ(
      names_in("void k(int*, const Mode, ns::Mode, unsigned int, View<T>, float (*f)(int), int n)"),
      "||||||n");
}

TEST(SourceParameters, ComeFromTheNearestOverload) {
  const std::string source = "void k(int a);\nvoid k(float b);\n// k(int c)\n\n\n\n\n";
  EXPECT_EQ(names_in(source, 1), "a");
  EXPECT_EQ(names_in(source, 3), "b");
  EXPECT_EQ(names_in(source, 7), "unknown");
}

TEST(SourceParameters, AreUnknownIfTheTextDoesNotShowThem) {
  for (const char* source :
       {"", "DEFINE_KERNEL(k, int n)", "void k(int n, Rest... rest)", "void k(int n",
        "void k(int n\n#if A\n, int m\n#endif\n)", "void k(/* int n)", "k(\"\\"})
    EXPECT_EQ(names_in(source), "unknown") << source;
}

}  // namespace
}  // namespace gpuharness::debuginfo

#include "common/settings/helper_kernels.hpp"

#include <gmock/gmock.h>

#include "common/settings/settings.hpp"

namespace gpuharness::settings {
namespace {

bool is_helper(const std::string& list, const std::string& kernel) {
  return parse({{helper_kernels_variable, list}}).is_helper_kernel(kernel);
}

TEST(HelperKernels, TheListIsSplitOutsideBrackets) {
  EXPECT_THAT(split_kernel_patterns(" fill<int, 4>, clear(int*, int);;check ,"),
              testing::ElementsAre("fill<int, 4>", "clear(int*, int)", "check"));
}

TEST(HelperKernels, APatternMayLeaveOutAllButTheName) {
  const std::string kernel = "void lib::(anonymous namespace)::fill<std::pair<int, int> >(int*)";
  for (const char* pattern : {"fill", "f?ll", "fi*", "lib::*::fill", "fill<std::pair<int,int>>",
                              "fill<*>(int*)", "*pair*", "other, fill"}) {
    EXPECT_TRUE(is_helper(pattern, kernel)) << pattern;
  }
  EXPECT_TRUE(is_helper(kernel, kernel));
  EXPECT_TRUE(is_helper("clear", "clear"));
}

TEST(HelperKernels, APatternMatchesNoOtherPartOfAName) {
  const std::string kernel = "void lib::refill<fill, lib::fill>(fill)";
  for (const char* pattern : {"fill", "fill*", "lib", "void", "[r]efill", "refill<int>", ","}) {
    EXPECT_FALSE(is_helper(pattern, kernel)) << pattern;
  }
  EXPECT_FALSE(Settings{}.is_helper_kernel(kernel));
  EXPECT_FALSE(is_helper("fill", ">>)::<"));
}

TEST(HelperKernels, ACommandsOwnListOverridesTheRecordedOne) {
  const os::Variables recorded{{helper_kernels_variable, "fill,clear"}};
  Settings without_list;
  without_list.inherit_helper_kernels(recorded);
  EXPECT_THAT(without_list.helper_kernels, testing::ElementsAre("fill", "clear"));
  Settings with_list = parse({{helper_kernels_variable, "check"}});
  with_list.inherit_helper_kernels(recorded);
  EXPECT_THAT(with_list.helper_kernels, testing::ElementsAre("check"));
}

}  // namespace
}  // namespace gpuharness::settings

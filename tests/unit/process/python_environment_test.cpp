#include "listeners/pytest/python_environment.hpp"

#include <gtest/gtest.h>

#include "common/os/spawn.hpp"
#include "common/os/stack.hpp"

namespace gpuharness::listeners {
namespace {

bool ignores_environment(const os::Strings& argv) {
  return python_ignores_environment(os::argument_vector(argv).data());
}

TEST(Python, OnlyTheInterpretersOwnOptionsIsolateIt) {
  EXPECT_TRUE(ignores_environment({"python", "-I", "-m", "pytest"}));
  EXPECT_TRUE(ignores_environment({"python", "-W", "error", "-sE", "x.py"}));
  EXPECT_FALSE(ignores_environment({"python", "-m", "pytest", "-E"}));
  EXPECT_FALSE(ignores_environment({"python", "-WIgnore", "x.py", "-I"}));
  EXPECT_FALSE(ignores_environment({"python"}));
}

TEST(Python, TheCallerIsTheInnermostFrameOutsideInstalledPackages) {
  os::Stack stack;
  for (const char* file : {"/v/lib/python3.12/site-packages/torch/nn.py", "/src/é.py", "/src/é.py"})
    stack.push_back({file, 0, "__call__", file, static_cast<std::uint32_t>(stack.size() + 7)});
  const os::Stack stored = os::with_source_lines(os::parse_stack(os::stack_text(stack)));
  ASSERT_NE(os::caller_in(stored), nullptr);
  EXPECT_EQ(os::caller_in(stored)->describe(), "__call__ at /src/é.py:8");
}

}  // namespace
}  // namespace gpuharness::listeners

#include "tool/debugger/seek_scripts.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "common/os/file.hpp"

namespace gpuharness::debugger {
namespace {

TEST(SeekScripts, NameAFileAsTheCubinDoes) {
  const os::Path scratch = os::Path(testing::TempDir()) / "gpuharness-seek-scripts-test";
  std::filesystem::create_directories(scratch);
  const auto expect_name = [&](const std::string& path, const std::string& name) {
    const os::Strings scripts =
        seek_scripts::prepare({.file = path, .line = 2}, os::Seconds(1), scratch);
    EXPECT_THAT(os::join(scripts, ""),
                testing::HasSubstr("break -source \"" + name + "\" -line 2"));
    EXPECT_THAT(os::read_file(scratch / "file-names"), testing::StartsWith("/" + name + "\"\n"));
  };
  expect_name("/src/grün 1.cuh", "274n 1.cuh");
  expect_name("/grün/a.cuh", "a.cuh");
  std::filesystem::remove_all(scratch);
}

}  // namespace
}  // namespace gpuharness::debugger

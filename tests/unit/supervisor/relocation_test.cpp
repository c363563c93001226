#include "tool/replay/relocation.hpp"

#include <gmock/gmock.h>

#include "tool/debugger/gdb_scripts.hpp"

namespace gpuharness::replay {
namespace {

class Relocating : public testing::Test {
 protected:
  /// Makes a configured build tree of the project "checkout", with a test program in it.
  os::Path add_tree(const std::string& name, const os::Path& program = "/bin/true") const {
    os::Path tree = here() / name;
    create_directories(tree / "tests");
    create_directories(checkout());
    os::write_file(tree / "CMakeCache.txt",
                   "CMAKE_HOME_DIRECTORY:INTERNAL=" + checkout().string() + "\n");
    copy_file(program, tree / "tests/sort");
    return tree;
  }

  static results::Result recorded() {
    results::Result result;
    result.invocation = {.program = "/ci/repo/build/tests/sort",
                         .arguments = {"--data=/ci/repo/data/a.bin", "--size=3"},
                         .directory = "/ci/repo/build/tests",
                         .environment = {{"LD_LIBRARY_PATH", "/ci/repo/build/lib:/usr/lib"}}};
    result.build = {results::build_id_of("/bin/true"), "tests/sort", "/ci/repo/build", "/ci/repo"};
    return result;
  }

  std::string error_of(results::Result result, const Whereabouts& named = {}) const {
    try {
      relocate(result, named, here());
      return "no error";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  }

  const os::Path& here() const { return scratch_.path(); }
  os::Path checkout() const { return here() / "checkout"; }

 private:
  os::ScratchDir scratch_;
};

TEST_F(Relocating, EveryPathFollowsTheTreeAndTheCheckout) {
  const std::string tree = add_tree("out/release");
  for (const os::Path& from : {here(), os::Path(tree) / "tests"}) {
    results::Result result = recorded();
    relocate(result, {}, from);
    EXPECT_EQ(result.invocation.program, tree + "/tests/sort");
    EXPECT_EQ(result.invocation.directory, tree + "/tests");
    EXPECT_THAT(result.invocation.arguments,
                testing::ElementsAre("--data=" + checkout().string() + "/data/a.bin", "--size=3"));
    EXPECT_EQ(result.invocation.environment["LD_LIBRARY_PATH"], tree + "/lib:/usr/lib");
  }
}

TEST_F(Relocating, TheRecordedBuildIsChosenAmongSeveralAndOtherwiseTheUserIs) {
  add_tree("debug", "/bin/false");
  const os::Path same = add_tree("release");
  results::Result result = recorded();
  relocate(result, {}, here());
  EXPECT_EQ(result.invocation.program, same / "tests/sort");

  result = recorded();
  result.build.id = "0123";
  EXPECT_THAT(error_of(result), testing::HasSubstr("--build " + same.string()));
  relocate(result, {.build_tree = here() / "debug"}, here());
  EXPECT_EQ(result.invocation.program, here() / "debug/tests/sort");
}

TEST_F(Relocating, AResultWithoutABuildIsFoundByTheEndOfItsPath) {
  const os::Path tree = add_tree("build");
  results::Result result = recorded();
  result.build = {};
  relocate(result, {.build_tree = tree}, "/");
  EXPECT_EQ(result.invocation.program, tree / "tests/sort");
  EXPECT_EQ(result.invocation.directory, tree / "tests");
}

TEST_F(Relocating, PathsThatStillExistStay) {
  const os::Path first = add_tree("first");
  const os::Path second = add_tree("second");
  results::Result result = recorded();
  result.invocation = {.program = first / "tests/sort", .directory = first};
  result.build = results::build_of(first / "tests/sort", first);
  EXPECT_EQ(result.build.program, "tests/sort");
  relocate(result, {}, second);
  EXPECT_EQ(result.invocation.program, first / "tests/sort");
  relocate(result, {.program = second / "tests/sort"}, second);
  EXPECT_EQ(result.invocation.directory, first);
}

TEST_F(Relocating, ACheckoutWithoutTheCasesFileIsNotTheRecordedOne) {
  add_tree("build");
  results::Result result = recorded();
  result.file = "/ci/repo/sort_test.cu";
  results::Result again = result;
  EXPECT_EQ(relocate(result, {}, here()).checkout.source, "");
  EXPECT_EQ(result.invocation.arguments[0], "--data=/ci/repo/data/a.bin");
  os::write_file(checkout() / "sort_test.cu", "");
  EXPECT_EQ(relocate(again, {}, here()).checkout.source, checkout());
}

TEST_F(Relocating, AResultCannotLeadOutOfTheNamedTree) {
  const os::Path tree = add_tree("build");
  for (const char* program : {"../../../bin/true", "/bin/true", "tests/other"}) {
    results::Result result = recorded();
    result.build.program = program;
    EXPECT_THAT(error_of(result, {.build_tree = tree}), testing::HasSubstr("has no program"));
  }
}

TEST_F(Relocating, OnlyWhatIsKnownOnBothSidesDiffers) {
  results::Result result;
  result.build = {.id = "aaaa", .commit = "0123456789abcdef"};
  result.gpus = {"H100", "H100"};
  EXPECT_THAT(differences_from_recording(result, {{.id = "aaaa"}, {"A10", "H100"}, "580"}),
              testing::IsEmpty());
  result.driver = "570";
  EXPECT_THAT(
      differences_from_recording(result, {{.id = "bbbb", .commit = "fedc"}, {"A10"}, "580"}),
      testing::ElementsAre(
          "the program's build id differs: aaaa was recorded, and here it is bbbb",
          "the checkout's commit differs: 0123456789ab was recorded, and here it is fedc",
          "the GPU differs: H100 was recorded, and here it is A10",
          "the driver differs: 570 was recorded, and here it is 580"));
}

TEST_F(Relocating, AFoldersNameCannotBecomeADebuggerCommand) {
  support::PathMap moved;
  moved.add("/ci\nshell reboot", "/here");
  moved.add("/a \"b\\", "/c");
  EXPECT_EQ(debugger::gdb_scripts::substitute_paths(moved),
            "set substitute-path \"/a \\\"b\\\\\" \"/c\"\n");
}

}  // namespace
}  // namespace gpuharness::replay

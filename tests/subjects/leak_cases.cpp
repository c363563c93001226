// Cases that keep device memory, for a real GPU and for the stand-in. The tests find lines by their
// comments. Each case adds its name to the file "ran", which shows how often it was run.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#include "tests/subjects/leak_device.hpp"

namespace {

class Logged : public testing::Test {
 protected:
  void SetUp() override {
    const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
    std::ofstream("ran", std::ios::app) << test.test_suite_name() << "." << test.name() << "\n";
    device::start();
  }
};

void use_workspace() {
  static void* workspace = nullptr;
  if (workspace == nullptr) DEVICE_ALLOCATE(workspace, 4096);
}

using Early = Logged;
TEST_F(Early, Frees) {
  void* memory = nullptr;
  DEVICE_ALLOCATE(memory, 100);
  device::release(memory);
}

/// A replay beside the live process would take the folder away from the second case.
class Folder : public Logged {
 protected:
  static void SetUpTestSuite() { std::filesystem::create_directory("inputs"); }
  static void TearDownTestSuite() { std::filesystem::remove("inputs"); }
};
TEST_F(Folder, MakesAWorkspace) { use_workspace(); }
TEST_F(Folder, IsStillThere) { EXPECT_TRUE(std::filesystem::exists("inputs")); }

using Leaks = Logged;
TEST_F(Leaks, BesideAWorkspace) {
  int* memory = nullptr;
  DEVICE_ALLOCATE(memory, 64);  // line of the leak
  use_workspace();
}
TEST_F(Leaks, Too) {
  void* memory = nullptr;
  DEVICE_ALLOCATE(memory, 32);
}
TEST_F(Leaks, BesideTheVendorsMemory) {
  void* memory = nullptr;
  DEVICE_ALLOCATE(memory, 16);
  vendor_allocate(8192);
}

using Keeps = Logged;
TEST_F(Keeps, ACacheThatItReplaces) {
  static void* cache = nullptr;
  if (cache != nullptr) device::release(cache);
  DEVICE_ALLOCATE(cache, 256);
}
TEST_F(Keeps, OnlyTheVendorsMemory) { vendor_allocate(8192); }

TEST_F(Keeps, MemoryForAStaticDestructor) {
  static struct Arena {
    ~Arena() {
      for (void* block : blocks) device::release(block);
    }
    std::vector<void*> blocks;
  } arena;
  DEVICE_ALLOCATE(arena.blocks.emplace_back(), 512);
}

void* handed_on = nullptr;
TEST_F(Keeps, MemoryForALaterCase) {
  static void* table = nullptr;
  if (table == nullptr) DEVICE_ALLOCATE(table, 2048);
  DEVICE_ALLOCATE(handed_on, 128);
}
TEST_F(Keeps, NothingOfWhatItWasHanded) { device::release(handed_on); }

class TornDown : public Logged {
 protected:
  static void TearDownTestSuite() { device::release(shared); }
  static inline void* shared = nullptr;
};
TEST_F(TornDown, Allocates) { DEVICE_ALLOCATE(shared, 1024); }

using Resets = Logged;
TEST_F(Resets, AndThenAllocates) {
  void* memory = nullptr;
  device::reset();
  device::start();
  DEVICE_ALLOCATE(memory, 8);
}

using Trouble = Logged;
TEST_F(Trouble, Aborts) { std::abort(); }
TEST_F(Trouble, LeaksAfterThat) {
  void* memory = nullptr;
  DEVICE_ALLOCATE(memory, 24);
}
TEST_F(Trouble, PassesOnlyOnce) {
  void* memory = nullptr;
  DEVICE_ALLOCATE(memory, 48);
  EXPECT_TRUE(std::filesystem::create_directory("once"));
}

}  // namespace

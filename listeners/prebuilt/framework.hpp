#pragma once

#include <gpuharness/adapter.h>

#include <string>

namespace gpuharness::listeners::prebuilt {

/// What has been found of a framework in this program.
struct Framework {
  const char* name = nullptr;  ///< It is null if the program does not have the framework.
  void (*listen)(char** argv) = nullptr;  ///< Registers the listener. It is null if that cannot be.
  std::string obstacle;                   ///< Why it cannot be, and what would help.
};

Framework find_gtest();
Framework find_catch2();

}  // namespace gpuharness::listeners::prebuilt

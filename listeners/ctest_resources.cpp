#include "listeners/ctest_resources.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <sstream>

#include "common/settings/origin.hpp"
#include "harness/capture/capture.hpp"
#include "harness/intercept/footprint.hpp"

namespace gpuharness::listeners::allotment {
namespace {

/// The one line of a test's file. Sizes are MiB.
struct Need {
  std::string run;
  int devices = 0;
  std::uint64_t allocated = 0;
  std::uint64_t besides = 0;

  bool operator==(const Need&) const = default;
};

struct Measuring {
  os::Path file;
  Need last;
  bool stored = false;
};

Measuring* measuring = nullptr;

/// The processes of one test add up to the most of each. What they could not tell stays as it was.
void store(const os::Path& file, Need need) {
  std::error_code ignored;
  create_directories(file.parent_path(), ignored);
  const os::Fd locked(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!locked || flock(locked.get(), LOCK_EX) != 0) return;
  Need old;
  std::istringstream(os::read_tail(file, 200)) >> old.run >> old.devices >> old.allocated >>
      old.besides;
  if (old.run == need.run) {
    need.devices = std::max(need.devices, old.devices);
    need.allocated = std::max(need.allocated, old.allocated);
  }
  if (old.run == need.run || need.besides == 0) need.besides = std::max(need.besides, old.besides);
  if (ftruncate(locked.get(), 0) != 0) return;
  os::write_all(locked.get(), need.run + " " + std::to_string(need.devices) + " " +
                                  std::to_string(need.allocated) + " " +
                                  std::to_string(need.besides) + "\n");
}

}  // namespace

void select_gpu() {
  const auto offered = os::env("GPUHARNESS_INTERNAL_GPUS");
  if (!offered) return;
  unsetenv("GPUHARNESS_INTERNAL_GPUS");
  // It holds ctest's own CUDA_VISIBLE_DEVICES after a colon. A test that was given another keeps
  // it.
  const std::string visible = os::env("CUDA_VISIBLE_DEVICES").value_or("");
  const bool hidden = visible.empty() && getenv("CUDA_VISIBLE_DEVICES") != nullptr;
  const auto words = os::split(os::env("CTEST_RESOURCE_GROUP_0_GPUS").value_or(""), ":,");
  if (hidden || *offered != ":" + visible || words.size() < 2) return;
  const os::Strings listed = os::split(visible, ", ");
  const auto ordinal = os::to_unsigned(words[1]).value_or(0);
  setenv("CUDA_VISIBLE_DEVICES", (ordinal < listed.size() ? listed[ordinal] : words[1]).c_str(), 1);
}

void measure() {
  const auto ctest = settings::CtestRun::current();
  const auto key = os::env("GPUHARNESS_INTERNAL_NEED");
  // The ranks of one test need the sum, so such a test stays unmeasured and runs alone.
  if (!ctest || !key || capture::rival_tool() || settings::this_origin({}).ranks > 0) return;
  try {
    capture::footprint::start(os::env("GPUHARNESS_INTERNAL_ALONE").has_value());
    measuring = new Measuring{ctest->folder / "needs" / *key, {ctest->id}};
  } catch (const std::runtime_error&) {
    // There is no driver, and so nothing to share.
  }
}

void note_use() {
  if (measuring == nullptr) return;
  const auto use = capture::footprint::so_far();
  const auto mebibytes = [](std::uint64_t bytes) { return (bytes + (1 << 20) - 1) >> 20; };
  const Need need{measuring->last.run, static_cast<int>(use.devices), mebibytes(use.allocated),
                  mebibytes(use.besides)};
  if (std::exchange(measuring->stored, true) && need == measuring->last) return;
  store(measuring->file, measuring->last = need);
}

}  // namespace gpuharness::listeners::allotment

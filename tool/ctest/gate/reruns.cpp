#include "tool/ctest/gate/reruns.hpp"

#include <unistd.h>

#include <algorithm>

#include "common/protocol/packing.hpp"
#include "tool/ctest/gate/gate.hpp"

namespace gpuharness::ctest {
namespace {

std::string rerun_note_prefix() { return gate_note_prefix + std::string("rerun-"); }

bool try_to_write(const os::Path& file, std::string_view content) {
  try {
    create_directories(file.parent_path());
    os::write_file(file, content);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

std::string outcome_of_rerun(const Rerun& rerun) {
  if (rerun.outcome == Rerun::could_not_wait) {
    return "did not run again, because CTest would have timed it as it waited";
  }
  return std::string(rerun.was_alone ? "ran again alone" : "ran again beside another test") +
         (rerun.outcome == Rerun::passed ? ", and passed" : ", and failed again");
}

}  // namespace

void record_rerun(const settings::CtestRun& run, const Rerun& rerun) {
  const std::string name = rerun_note_prefix() + std::to_string(os::now_ns());
  try_to_write(run.notes() / name, protocol::pack(rerun));
}

os::Path keep_first_output(const settings::CtestRun& run, const std::string& key,
                           std::string_view output) {
  const os::Path file = run.folder / "refused" / (key + ".log");
  return !output.empty() && try_to_write(file, output) ? file : os::Path();
}

std::string describe_reruns(std::vector<Rerun> reruns) {
  if (reruns.empty()) return {};
  std::stable_sort(reruns.begin(), reruns.end(),
                   [](const Rerun& a, const Rerun& b) { return a.test < b.test; });
  std::string text = os::counted(reruns.size(), "test", "tests") +
                     " failed after being refused GPU memory while other tests ran:\n";
  for (const Rerun& rerun : reruns) {
    text += "  " + os::printable(rerun.test) + " " + outcome_of_rerun(rerun) + "\n";
    if (!rerun.first_output.empty()) {
      text += "    end of its first run: " + os::printable(rerun.first_output) + "\n";
    }
  }
  return text;
}

void print_reruns() {
  const auto run = settings::CtestRun::current();
  if (!run) return;
  std::vector<Rerun> reruns;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(run->notes(), missing)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(rerun_note_prefix()) || os::is_partial_file_name(name)) continue;
    reruns.push_back(protocol::unpack<Rerun>(os::read_file(entry.path())));
  }
  if (reruns.empty()) return;
  os::write_all(STDOUT_FILENO, "\n");
  os::say(STDOUT_FILENO, describe_reruns(std::move(reruns)));
}

}  // namespace gpuharness::ctest

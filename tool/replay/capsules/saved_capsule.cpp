#include "tool/replay/capsules/saved_capsule.hpp"

#include <unistd.h>

#include "tool/replay/capsules/extraction.hpp"
#include "tool/replay/pass.hpp"
#include "tool/results/capsule_file.hpp"

namespace gpuharness::replay {
namespace {

class SaveCapsule : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    return diagnosis.occasion == Occasion::after_program &&
           awaits_capsule(diagnosis.attempt.result, diagnosis.settings);
  }

  std::optional<Quota> quota(const Diagnosis& /*diagnosis*/) const override {
    return Quota{"capsules", os::Seconds(3), "extract"};
  }

  void run(Diagnosis& diagnosis) const override {
    results::Attempt& attempt = diagnosis.attempt;
    try {
      const LaunchChoice choice = choose_launch(attempt.result, std::nullopt);
      os::say(STDOUT_FILENO, "replaying " + attempt.result.ref.name +
                                 " in a fresh process, to save launch " +
                                 std::to_string(choice.launch) + " as a capsule");
      const ExtractedCapsule extracted =
          extract_capsule({attempt.result, diagnosis.settings, choice, diagnosis.time_limit});
      attempt.save_file(results::saved_capsule_name, extracted.file_content);
      os::say(STDOUT_FILENO, "capsule: " + (attempt.folder / results::saved_capsule_name).string());
      os::Strings note{"launch " + std::to_string(choice.launch) +
                       " is saved beside the result as " + results::saved_capsule_name +
                       ", which `gpuharness debug` takes without a build"};
      note.insert(note.end(), extracted.caveats.begin(), extracted.caveats.end());
      diagnosis.remarks.push_back(os::join(note, "; "));
    } catch (const std::exception& error) {
      skip(diagnosis, error.what());
    }
  }

  void skip(Diagnosis& diagnosis, const std::string& why) const override {
    diagnosis.remarks.push_back("no capsule was saved: " + why);
  }
};

const Registration<SaveCapsule> save_capsule(80);

}  // namespace

bool awaits_capsule(const results::Result& result, const settings::Settings& settings) {
  return settings.saves_capsules && result.went_wrong() && result.totals.launches > 0;
}

}  // namespace gpuharness::replay

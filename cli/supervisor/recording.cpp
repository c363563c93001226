#include "cli/supervisor/recording.hpp"

#include <fcntl.h>

namespace gpuharness::cli {
namespace {

artifacts::RunInfo with_origin(artifacts::RunInfo run) {
  run.origin = config::this_origin(config::parse(run.settings));
  return run;
}

}  // namespace

Recording::Recording(artifacts::RunInfo run)
    : run_(with_origin(std::move(run))),
      settings_(config::parse(run_.settings)),
      folder_(settings_.dir, run_),
      assembler_(os::open_file(journal(), O_RDONLY), settings_.max_events),
      recorder_(run_, settings_) {}

void Recording::record(trace::Scope& scope, const artifacts::Ending& ending) {
  if (auto recorded = recorder_.record(scope, assembler_.names(), ending)) {
    ready_.push_back(std::move(*recorded));
  }
}

void Recording::follow() {
  assembler_.poll([this](trace::Scope&& scope) {
    record(scope, {trace::Status::passed, "the journal lost the end of this case"});
  });
}

Recording::Batch Recording::take() {
  follow();
  return std::exchange(ready_, {});
}

Recording::Batch Recording::finish(const artifacts::Ending& ending) {
  follow();
  assembler_.finish([&](trace::Scope&& scope) { record(scope, ending); });
  return std::exchange(ready_, {});
}

}  // namespace gpuharness::cli

#include "tool/supervisor/recording.hpp"

#include <fcntl.h>

namespace gpuharness::supervisor {
namespace {

constexpr std::uint64_t chunks_at_a_time = 64;

results::RunInfo with_origin(results::RunInfo run) {
  run.origin = settings::this_origin(settings::parse(run.settings));
  return run;
}

}  // namespace

Recording::Recording(results::RunInfo run)
    : run_(with_origin(std::move(run))),
      settings_(settings::parse(run_.settings)),
      folder_(settings_.dir, run_),
      recorder_(run_, settings_, journal().parent_path()),
      assembler_(
          os::open_file(journal(), O_RDWR),
          recorder_.limits([this]() -> const journal::Names& { return assembler_.names(); })) {}

void Recording::record(journal::Scope& scope, const results::Ending& ending) {
  scope.gaps.insert(scope.gaps.end(), gaps_.begin(), gaps_.end());
  if (auto recorded = recorder_.record(scope, assembler_.names(), ending))
    ready_.push_back(std::move(*recorded));
}

bool Recording::read(std::uint64_t most_new_chunks) {
  const auto receive = [this](journal::Scope&& scope) {
    if (run_.invocation.framework == protocol::framework::program && scope.is_case()) {
      awaiting_exit_ = std::move(scope);
    } else {
      record(scope, {journal::Status::passed, "the journal lost the end of this case"});
    }
  };
  return assembler_.poll(receive, most_new_chunks);
}

bool Recording::follow() { return read(chunks_at_a_time); }

Recording::Batch Recording::take() {
  read(journal::JournalReader::all_chunks);
  return std::exchange(ready_, {});
}

Recording::Batch Recording::finish(const results::Ending& ending) {
  read(journal::JournalReader::all_chunks);
  if (awaiting_exit_) {
    if (awaiting_exit_->end) awaiting_exit_->end->status = ending.status;
    record(*awaiting_exit_, ending);
  }
  assembler_.finish([&](journal::Scope&& scope) { record(scope, ending); });
  late_error_ = recorder_.finish();
  return std::exchange(ready_, {});
}

}  // namespace gpuharness::supervisor

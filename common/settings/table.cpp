#include "common/settings/table.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "common/settings/helper_kernels.hpp"

namespace gpuharness::settings {
namespace {

void read_hang_seconds(Settings& to, const Value& value) {
  if (value.means_off()) {
    to.hang_from_ctest = false;
  } else {
    to.hang = value.seconds();
  }
}

void read_wait_seconds(Settings& to, const Value& value) {
  to.wait = value.seconds();
  to.wait_is_default = false;
}

void read_replays(Settings& to, const Value& value) {
  // "on" keeps the usual number. "1" is also a way to say on, but here it means one replay.
  if (value.means_on() && value.word() != "1") return;
  to.replays = value.means_off() ? 0 : value.count(0);
}

/// Reads a list of some of `names`, or "all". Gives their positions in `names`.
std::set<std::size_t> positions_in_list(const Value& value, std::span<const char* const> names,
                                        const char* meaning_of_on) {
  std::set<std::size_t> positions;
  if (value.means_off()) return positions;
  for (const auto& word : os::split(value.means_on() ? meaning_of_on : value.word(), ",;+ ")) {
    if (word != "all" && std::find(names.begin(), names.end(), word) == names.end())
      value.refuse("off, all, or a list of: " + os::join({names.begin(), names.end()}, ", "));
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (word == "all" || word == names[i]) positions.insert(i);
    }
  }
  return positions;
}

void read_shake(Settings& to, const Value& value) {
  for (const std::size_t position : positions_in_list(value, shake_names, "streams,memory"))
    to.shakes.insert(static_cast<Shake>(position));
}

void read_sanitize(Settings& to, const Value& value) {
  static constexpr std::array tools{"memcheck", "racecheck", "initcheck", "synccheck"};
  for (const std::size_t position : positions_in_list(value, tools, "memcheck"))
    to.sanitizers.emplace_back(tools.at(position));
}

void read_align(Settings& to, const Value& value) {
  to.alignment = os::to_unsigned(value.word()).value_or(0);
  if (!std::has_single_bit(to.alignment) || to.alignment > 256)
    value.refuse("a power of two from 1 to 256");
}

void read_guard_mb(Settings& to, const Value& value) {
  to.guard_bytes = value.means_off() ? 0 : std::min<std::uint64_t>(value.count(0), 1 << 20) << 20;
}

void read_scan_mb(Settings& to, const Value& value) {
  const std::uint64_t mebibytes = std::min<std::uint64_t>(value.count(1), 1 << 20);
  to.scan_bytes = mebibytes << 20;
}

// To add a setting, add a row here, a member to Settings and a line to docs/settings.md.
// cmake/detail/settings_table.cmake reads the first two fields of each row from this file's text,
// so they must be spelled out as they are here.
constexpr std::array rows = std::to_array<Row>({
    {"PROFILE", AsDefault::verbatim, InDoctor::unset,
     [](Settings& to, const Value& value) {
       to.profile = value.choice<Profile>({"off", "on", "failures"});
     }},
    {"DETAIL", AsDefault::verbatim, InDoctor::unset,
     [](Settings& to, const Value& value) {
       to.detail = value.choice<Detail>({"timeline", "launches", "full", "lines", "counters"});
     }},
    {"DIR", AsDefault::build_path, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.dir = value.path(); }},
    {"JOB", AsDefault::refused, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.job = os::trim(value.text); }},
    {"KEEP_RUNS", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.keep_runs = value.limit(); }},
    {"KEEP_MB", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.keep_mb = value.limit(); }},
    {"DEBUG", AsDefault::verbatim, InDoctor::unset,
     [](Settings& to, const Value& value) {
       to.debug = value.choice<Debug>({"off", "break", "wait"});
     }},
    {"DEBUG_SCRIPT", AsDefault::source_path, InDoctor::unset,
     [](Settings& to, const Value& value) { to.debug_script = value.existing_file(); }},
    {"HELPER_KERNELS", AsDefault::verbatim, InDoctor::unset,
     [](Settings& to,
        const Value& value) { to.helper_kernels = split_kernel_patterns(value.text); }},
    {"STRICT", AsDefault::verbatim, InDoctor::unset,
     [](Settings& to, const Value& value) { to.strict = value.flag(); }},
    {"HANG_SECONDS", AsDefault::verbatim, InDoctor::inherited, read_hang_seconds},
    {"WAIT_SECONDS", AsDefault::verbatim, InDoctor::inherited, read_wait_seconds},
    {"REPLAYS", AsDefault::verbatim, InDoctor::inherited, read_replays},
    {"REPLAY_SECONDS", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.replay_limit = value.seconds(); }},
    {"CAPSULES", AsDefault::verbatim, InDoctor::unset,
     [](Settings& to, const Value& value) { to.saves_capsules = value.flag(); }},
    {"MAX_EVENTS", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.max_events = value.count(100); }},
    // The file is read first, so that the entries of RULES override those in it.
    {"RULES_FILE", AsDefault::source_path, InDoctor::inherited,
     [](Settings& to, const Value& value) {
       to.rules.add(value.file_content(), value.existing_file());
     }},
    {"RULES", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.rules.add(value.text, value.variable); }},
    {"SHAKE", AsDefault::verbatim, InDoctor::unset, read_shake},
    {"SEED", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.seed = value.count(0); }},
    {"ALIGN", AsDefault::verbatim, InDoctor::inherited, read_align},
    {"GUARD_MB", AsDefault::verbatim, InDoctor::inherited, read_guard_mb},
    {"POOLS", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.keep_pools = value.flag(); }},
    {"SANITIZE", AsDefault::verbatim, InDoctor::unset, read_sanitize},
    {"SANITIZE_LAUNCHES", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.sanitized_launches = value.limit(); }},
    {"SCAN_MB", AsDefault::verbatim, InDoctor::inherited, read_scan_mb},
    {"COLD_L2", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.cold_l2 = value.flag(); }},
    {"USE_CUPTI", AsDefault::verbatim, InDoctor::unset,
     [](Settings& to, const Value& value) { to.use_cupti = value.flag(); }},
    {"CUPTI", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.cupti = value.path(); }},
    {"CUDA_GDB", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.cuda_gdb = value.expanded(); }},
    {"RECORD_ENV", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.record_env = os::split(value.text, ",; "); }},
    {"BATCH", AsDefault::refused, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.allow_batches = value.flag(); }},
    {"RESOURCES", AsDefault::verbatim, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.share_gpus = to.measure_alone = value.flag(); }},
    {"CASE", AsDefault::refused, InDoctor::inherited,
     [](Settings& to, const Value& value) { to.only_case = value.text; }},
});

}  // namespace

std::span<const Row> table() { return rows; }

}  // namespace gpuharness::settings

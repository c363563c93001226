#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// A capsule is one kernel launch, with everything that is needed to make it again in another
/// process. Each `fields` function lists the members in the order in which they are stored, so a
/// change to one needs a new `format`. A string_view refers to bytes that must outlive the capsule.
namespace gpuharness::capsule {

constexpr std::uint64_t format = 1;

/// The most bytes of memory and device code that one capsule holds.
constexpr std::uint64_t largest_content = std::uint64_t{1} << 30;
constexpr std::uint64_t most_regions = 250'000;

/// Memory that a kernel can use lies between these two addresses.
constexpr std::uint64_t lowest_address = std::uint64_t{1} << 32;
constexpr std::uint64_t highest_address = std::uint64_t{1} << 48;

inline bool may_be_address(std::uint64_t word) {
  return word >= lowest_address && word < highest_address;
}

using Triple = std::array<std::uint32_t, 3>;

/// An allocation or a variable, as it was before the launch.
struct Region {
  /// `pinned` includes registered host memory. A `variable` is one of the kernel's module.
  enum class Kind : std::uint8_t { device, managed, pinned, variable, last = variable };

  Kind kind = Kind::device;
  std::string name;  ///< A variable's symbol, or a phrase such as "allocation 2".
  std::uint64_t address = 0;
  std::string_view content;

  bool is_variable() const { return kind == Kind::variable; }
  std::uint64_t end() const { return address + content.size(); }
  void fields(auto& visit) { visit(kind, name, address, content); }
};

/// A CUlaunchAttribute, with the first twelve bytes of its value.
struct LaunchAttribute {
  std::uint32_t id = 0;
  Triple value{};
  void fields(auto& visit) { visit(id, value); }

  /// Only the attributes whose value is plain numbers are kept: a cooperative launch (2), clusters
  /// (4, 5, 11) and the share of shared memory (14). The others order or tune work among several
  /// launches, and some hold handles of the host.
  static bool is_kept(std::uint32_t id) {
    return id == 2 || id == 4 || id == 5 || id == 11 || id == 14;
  }
};

/// A CUfunction_attribute or a CUlimit.
struct Setting {
  std::uint32_t id = 0;
  std::uint64_t value = 0;
  void fields(auto& visit) { visit(id, value); }
};

struct Launch {
  std::string symbol;
  Triple grid{};
  Triple block{};
  std::uint32_t shared_bytes = 0;
  std::string parameters;  ///< The arguments, each at its offset.
  std::vector<LaunchAttribute> attributes;
  std::vector<Setting> function_attributes;
  std::vector<Setting> context_limits;

  void fields(auto& visit) {
    visit(symbol, grid, block, shared_bytes, parameters, attributes, function_attributes,
          context_limits);
  }
};

/// How one run of the launch ended.
struct Outcome {
  enum class Ending : std::uint8_t { finished, faulted, still_running, last = still_running };

  Ending ending = Ending::finished;
  std::string error;  ///< The CUDA driver's name for the fault.
  /// If it finished, this holds os::stable_hash of each region's content afterwards.
  std::vector<std::uint64_t> digests;

  bool operator==(const Outcome&) const = default;
  void fields(auto& visit) { visit(ending, error, digests); }
};

/// Where the launch came from. It is only shown to the user.
struct Origin {
  std::string case_name;
  std::uint64_t launch = 0;
  std::string commit;
  std::string gpu;
  std::uint32_t capability = 0;  ///< It is 90 for compute capability 9.0.
  std::string why_chosen;
  std::string arguments;  ///< Describes the arguments, by their names where those were known.

  void fields(auto& visit) {
    visit(case_name, launch, commit, gpu, capability, why_chosen, arguments);
  }
};

/// The store that a finding has blamed, at which a debugger stops. There is none if `line` is 0.
struct BlamedStore {
  std::string file;
  std::uint32_t line = 0;
  bool has_code_offset = false;
  std::uint64_t code_offset = 0;
  std::string block;  ///< Such as "(4,0,0)", or empty.
  std::string thread;

  void fields(auto& visit) { visit(file, line, has_code_offset, code_offset, block, thread); }
};

struct SourceFile {
  std::string path;  ///< As the cubin names it.
  std::string text;
  void fields(auto& visit) { visit(path, text); }
};

struct Capsule {
  Origin origin;
  Launch launch;
  Outcome outcome;
  std::uint64_t waited_ms = 0;  ///< How long a launch that is `still_running` was waited for.
  /// Each names a word that looked like an address, and whose target is not in the capsule.
  std::vector<std::string> omissions;
  BlamedStore store;
  std::vector<SourceFile> sources;
  std::string_view cubin;
  std::vector<Region> regions;

  void fields(auto& visit) {
    visit(origin, launch, outcome, waited_ms, omissions, store, sources, cubin, regions);
  }
};

}  // namespace gpuharness::capsule

#include "common/debuginfo/host_stubs.hpp"

#include <elf.h>

#include <algorithm>

namespace gpuharness::debuginfo {
namespace {

using dwarf::At;
using dwarf::Entry;
using dwarf::Tag;

constexpr std::string_view launcher_prefix = "__device_stub__";

/// On the host, the symbol of a static function has one more letter than on the device, an L.
bool is_stub_symbol(std::string_view host, std::string_view device) {
  if (host.size() != device.size() + 1) return host == device;
  const auto [at_device, at_host] = std::mismatch(device.begin(), device.end(), host.begin());
  return *at_host == 'L' && std::equal(at_device, device.end(), at_host + 1);
}

/// Whether a launcher's name, which holds the kernel's mangled name, fits a function's plain name.
bool may_launch(std::string_view launcher, std::string_view function) {
  const std::string name(function.substr(0, function.find('<')));
  return !name.empty() && launcher.find(std::to_string(name.size()) + name) != std::string::npos;
}

bool have_same_types(const KernelDeclaration& a, const KernelDeclaration& b) {
  return std::equal(a.parameters.begin(), a.parameters.end(), b.parameters.begin(),
                    b.parameters.end(),
                    [](const Parameter& x, const Parameter& y) { return x.type == y.type; });
}

}  // namespace

/// A unit with a list of its functions.
class HostStubs::OpenUnit {
 public:
  OpenUnit(ByteReader units, const dwarf::Sections& sections) : unit_(units, sections) {
    add_functions(unit_.root(), 0);
  }

  /// The entry that has the name and the parameters of the function at `address`.
  Entry function_at(std::uint64_t address) const {
    auto range = code_.upper_bound(address);
    if (range == code_.begin() || address >= (--range)->second.first) return {};
    const Entry function = unit_.entry_at(range->second.second);
    const Entry origin = unit_.follow(function, At::abstract_origin);
    return origin.tag == Tag::subprogram ? origin : function;
  }

  std::string_view name(const Entry& function) const {
    return unit_.text(owner_of(At::name, function), At::name);
  }

  KernelDeclaration declaration(const Entry& function) {
    KernelDeclaration found;
    for (const Entry& child : unit_.children(function)) {
      if (child.tag == Tag::formal_parameter) found.parameters.push_back(parameter(child));
      if (child.tag != Tag::gnu_formal_parameter_pack) continue;
      for (const Entry& packed : unit_.children(child))
        found.parameters.push_back(parameter(packed));
    }
    if (const auto file = owner_of(At::decl_file, function).number(At::decl_file))
      found.file = unit_.file_path(*file);
    found.line = owner_of(At::decl_line, function).number(At::decl_line).value_or(0);
    return found;
  }

  /// The stub is the function of the launcher's name and parameter types.
  std::optional<KernelDeclaration> stub_of(const Entry& launcher) {
    const KernelDeclaration launched = declaration(launcher);
    const std::string_view launcher_name = name(launcher);
    for (const auto& [begin, range] : code_) {
      const Entry function = function_at(begin);
      if (!may_launch(launcher_name, name(function))) continue;
      if (auto stub = declaration(function); have_same_types(stub, launched)) return stub;
    }
    return std::nullopt;
  }

 private:
  void add_functions(const Entry& scope, int depth) {
    constexpr int deepest_namespace = 32;
    for (const Entry& child : unit_.children(scope)) {
      if (child.tag == Tag::namespace_ && depth < deepest_namespace)
        add_functions(child, depth + 1);
      if (child.tag != Tag::subprogram) continue;
      for (const auto& [begin, end] : unit_.ranges(child)) code_[begin] = {end, child.offset};
    }
  }

  /// A definition leaves out the attributes that it shares with an earlier declaration.
  Entry owner_of(At attribute, const Entry& function) const {
    return function.find(attribute) != nullptr ? function
                                               : unit_.follow(function, At::specification);
  }

  Parameter parameter(const Entry& entry) {
    const std::string_view given = unit_.text(entry, At::name);
    const bool is_made_up = given.starts_with("__cuda_") || given.starts_with("__T");
    return {std::string(is_made_up ? "" : given), &types_.parameter_type(entry)};
  }

  dwarf::Unit unit_;
  dwarf::TypeReader types_{unit_};
  /// For the first address of each piece of code, its end and the offset of its function's entry.
  std::map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>> code_;
};

HostStubs::HostStubs(const ElfFile& file) : sections_(file) {
  if (sections_.info.empty()) return;
  functions_ = file.symbols();
  std::erase_if(functions_,
                [](const auto& symbol) { return symbol.type != STT_FUNC || symbol.section == 0; });
}

HostStubs::~HostStubs() = default;

HostStubs::OpenUnit* HostStubs::unit_at(std::uint64_t address) {
  if (!unit_ranges_) {
    unit_ranges_.emplace();
    for (ByteReader units(sections_.info); !units.at_end();) {
      const std::uint64_t offset = units.offset();
      const dwarf::Unit unit(units, sections_);
      for (const auto& [begin, end] : unit.ranges(unit.root()))
        unit_ranges_->try_emplace(begin, UnitRange{end, offset});
    }
  }
  auto range = unit_ranges_->upper_bound(address);
  if (range == unit_ranges_->begin() || address >= (--range)->second.end) return nullptr;
  const std::uint64_t offset = range->second.unit_offset;
  auto& unit = open_units_[offset];
  if (!unit) unit = std::make_unique<OpenUnit>(ByteReader(sections_.info, offset), sections_);
  return unit.get();
}

std::optional<KernelDeclaration> HostStubs::find_by_symbol(std::string_view symbol) {
  std::vector<std::uint64_t> addresses;
  for (const auto& function : functions_) {
    if (is_stub_symbol(function.name, symbol)) addresses.push_back(function.value);
  }
  for (const std::uint64_t address : addresses) {
    OpenUnit* unit = unit_at(address);
    const Entry stub = unit != nullptr ? unit->function_at(address) : Entry{};
    if (stub.tag == Tag::none) continue;
    // Each source file that uses a template has a copy of its stub, and any of them will do.
    if (addresses.size() > 1 && !unit->name(stub).ends_with('>')) break;
    return unit->declaration(stub);
  }
  return std::nullopt;
}

std::optional<KernelDeclaration> HostStubs::find_by_launcher(std::uint64_t address) {
  // The symbols are asked first, so that no unit is read for the other frames of a call stack.
  const bool is_in_launcher = std::any_of(functions_.begin(), functions_.end(), [&](const auto& f) {
    return address - f.value < f.size && f.name.find(launcher_prefix) != std::string_view::npos;
  });
  OpenUnit* unit = is_in_launcher ? unit_at(address) : nullptr;
  return unit != nullptr ? unit->stub_of(unit->function_at(address)) : std::nullopt;
}

}  // namespace gpuharness::debuginfo

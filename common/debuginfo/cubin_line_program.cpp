#include "common/debuginfo/cubin_line_program.hpp"

#include <bit>
#include <optional>

#include "common/debuginfo/byte_reader.hpp"

namespace gpuharness::debuginfo {
namespace {

enum class LineOpcode : std::uint8_t {
  extended = 0,
  copy = 1,
  advance_pc = 2,
  advance_line = 3,
  set_file = 4,
  const_add_pc = 8,
  fixed_advance_pc = 9,
};

enum class ExtendedLineOpcode : std::uint8_t {
  end_sequence = 1,
  set_address = 2,
  /// NVIDIA's. Its operands are LineRow::caller and the inlined function's name in `.debug_str`.
  inlined_call = 0x90,
};

/// A sequence begins with these bytes, which are followed by its 64-bit address.
constexpr std::string_view set_address_prefix("\x00\x09\x02", 3);

struct LineUnit {
  std::string_view bytes;  ///< The section up to the unit's end, so that offsets stay the same.
  std::uint8_t instruction_size = 1;
  std::int8_t line_base = 0;
  std::uint8_t line_range = 1;
  std::uint8_t first_special_opcode = 0;
  std::string_view operand_counts;  ///< One for each standard opcode.
  std::vector<std::string> files;
};

/// Reads the three digits of an escape such as \303, which stands for a byte that is not ASCII.
std::optional<char> high_octal_byte(std::string_view text) {
  const std::string_view digits = text.substr(0, 3);
  if (digits.size() < 3 || digits.find_first_not_of("01234567") != std::string_view::npos ||
      (digits[0] != '2' && digits[0] != '3'))
    return std::nullopt;
  return static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + (digits[2] - '0'));
}

std::string without_octal_escapes(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = text[i] == '\\' ? high_octal_byte(text.substr(i + 1)) : std::nullopt;
    plain += byte.value_or(text[i]);
    if (byte) i += 3;
  }
  return plain;
}

bool ends_inside_utf8_character(std::string_view text) {
  for (std::size_t bytes = 1; bytes <= text.size(); ++bytes) {
    const auto byte = static_cast<unsigned char>(text[text.size() - bytes]);
    const std::size_t length = std::countl_one(byte);
    if (length != 1) return length > bytes;
  }
  return false;
}

/// nvcc writes the bytes of a path that are not ASCII as octal escapes, and ptxas then splits the
/// path at its last slash or backslash. So the folder may end in the middle of the file's name.
std::string restored_path(std::string_view escaped_folder, std::string_view name) {
  const std::string folder = without_octal_escapes(escaped_folder);
  const auto byte = high_octal_byte(name);
  if (byte && ends_inside_utf8_character(folder)) return (folder + *byte).append(name.substr(3));
  return (folder + "/").append(name);
}

std::vector<std::string> read_line_files(ByteReader& reader) {
  // No real table comes near this. It keeps a damaged one from repeating a huge folder name.
  constexpr std::size_t longest_folder = 4096;
  std::vector<std::string_view> folders{{}};
  for (auto folder = reader.c_string(); !folder.empty(); folder = reader.c_string()) {
    folders.push_back(folder.substr(0, longest_folder));
  }
  std::vector<std::string> files;
  for (auto name = reader.c_string(); !name.empty(); name = reader.c_string()) {
    const std::uint64_t folder = reader.uleb128();
    reader.uleb128();  // The file's time and size.
    reader.uleb128();
    const bool has_folder = folder != 0 && folder < folders.size() && !name.starts_with('/');
    files.push_back(has_folder ? restored_path(folders[folder], name) : std::string(name));
  }
  return files;
}

/// `reader` stands behind the unit's length. ptxas writes version 2.
std::optional<LineUnit> read_line_unit(std::string_view bytes, ByteReader reader) {
  LineUnit unit{.bytes = bytes};
  const auto version = reader.read<std::uint16_t>();
  reader.read<std::uint32_t>();  // The length of this header.
  unit.instruction_size = reader.read<std::uint8_t>();
  reader.skip(version == 4 ? 2 : 1);  // The operations in an instruction, and the first is_stmt.
  unit.line_base = reader.read<std::int8_t>();
  unit.line_range = reader.read<std::uint8_t>();
  unit.first_special_opcode = reader.read<std::uint8_t>();
  unit.operand_counts = reader.bytes(unit.first_special_opcode - 1);
  unit.files = read_line_files(reader);
  if (!reader.ok() || version < 2 || version > 4 || unit.line_range == 0) return std::nullopt;
  return unit;
}

std::optional<LineUnit> line_unit_around(std::string_view debug_line, std::uint64_t position) {
  for (ByteReader reader(debug_line); !reader.at_end();) {
    const auto length = reader.read<std::uint32_t>();
    const std::uint64_t start = reader.offset();
    reader.skip(length);
    if (!reader.ok() || position >= reader.offset()) continue;
    const std::string_view bytes = debug_line.substr(0, reader.offset());
    return read_line_unit(bytes, ByteReader(bytes, start));
  }
  return std::nullopt;
}

/// DWARF's state machine, for one sequence.
class LineMachine {
 public:
  LineMachine(const LineUnit& unit, const ByteReader& program, std::uint64_t address)
      : unit_(unit), program_(program), row_{.address = address} {}

  /// Gives no rows unless the sequence comes to a proper end.
  LineSequence run() {
    while (!program_.at_end() && !ended_) step();
    if (!ended_ || !program_.ok()) return {};
    return {unit_.files, std::move(rows_), row_.address};
  }

 private:
  void step() {
    const auto opcode = program_.read<std::uint8_t>();
    if (opcode < unit_.first_special_opcode) return standard(opcode);
    const int packed = opcode - unit_.first_special_opcode;
    advance(packed / unit_.line_range);
    row_.line += unit_.line_base + packed % unit_.line_range;
    add_row();
  }

  void standard(std::uint8_t opcode) {
    switch (static_cast<LineOpcode>(opcode)) {
      case LineOpcode::extended:
        return extended(ByteReader(program_.bytes(program_.uleb128())));
      case LineOpcode::copy:
        return add_row();
      case LineOpcode::advance_pc:
        return advance(program_.uleb128());
      case LineOpcode::advance_line:
        row_.line += static_cast<std::uint32_t>(program_.sleb128());
        return;
      case LineOpcode::set_file:
        row_.file = program_.uleb128();
        return;
      case LineOpcode::const_add_pc:
        return advance((255 - unit_.first_special_opcode) / unit_.line_range);
      case LineOpcode::fixed_advance_pc:
        row_.address += program_.read<std::uint16_t>();
        return;
    }
    const auto operands = static_cast<std::uint8_t>(unit_.operand_counts[opcode - 1]);
    for (int i = 0; i < operands; ++i) program_.uleb128();
  }

  void extended(ByteReader operands) {
    switch (static_cast<ExtendedLineOpcode>(operands.read<std::uint8_t>())) {
      case ExtendedLineOpcode::end_sequence:
        ended_ = true;
        return;
      case ExtendedLineOpcode::set_address:
        return program_.fail();  // Only the first address of a sequence is known to be relocated.
      case ExtendedLineOpcode::inlined_call:
        row_.caller = operands.uleb128();
        return;
    }
  }

  void advance(std::uint64_t instructions) {
    row_.address += instructions * unit_.instruction_size;
  }

  /// The checks let a reader of the rows search them by address, and follow callers without a loop.
  void add_row() {
    const bool goes_back = !rows_.empty() && row_.address < rows_.back().address;
    const bool has_file = row_.file >= 1 && row_.file <= unit_.files.size();
    if (goes_back || !has_file || row_.caller > rows_.size()) program_.fail();
    rows_.push_back(row_);
  }

  const LineUnit& unit_;
  ByteReader program_;
  LineRow row_;
  std::vector<LineRow> rows_;
  bool ended_ = false;
};

}  // namespace

LineSequence read_line_sequence(std::string_view debug_line, std::uint64_t address_field,
                                std::uint64_t base) {
  const auto unit = line_unit_around(debug_line, address_field);
  if (!unit) return {};
  ByteReader program(unit->bytes, address_field - set_address_prefix.size());
  if (program.bytes(set_address_prefix.size()) != set_address_prefix) return {};
  const std::uint64_t address = base + program.read<std::uint64_t>();
  return LineMachine(*unit, program, address).run();
}

}  // namespace gpuharness::debuginfo

// Reads the list of source files in the header of a unit's line table.

#include <filesystem>

#include "common/debuginfo/dwarf_unit.hpp"

namespace gpuharness::debuginfo::dwarf {
namespace {

struct ListedPath {
  std::string_view path;
  std::uint64_t folder = 0;
};

/// Before DWARF 5, a list ends with an empty text and is counted from 1.
std::vector<ListedPath> read_plain_paths(ByteReader& reader, bool are_files) {
  std::vector<ListedPath> all(1);
  for (std::string_view path; !(path = reader.c_string()).empty();) {
    all.push_back({path, are_files ? reader.uleb128() : 0});
    for (int unused = are_files ? 2 : 0; unused > 0; --unused) reader.uleb128();  // Time and size.
  }
  return all;
}

/// In DWARF 5, a list begins with the content and form of each of its columns.
std::vector<ListedPath> read_described_paths(ByteReader& reader, unsigned offset_bytes,
                                             const Sections& sections) {
  constexpr std::uint64_t path_column = 1;
  constexpr std::uint64_t folder_column = 2;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> columns(reader.read<std::uint8_t>());
  for (auto& [content, form] : columns) {
    content = reader.uleb128();
    form = reader.uleb128();
  }
  const std::uint64_t count = reader.uleb128();
  std::vector<ListedPath> all(std::min(count, reader.remaining()));
  for (ListedPath& listed : all) {
    for (const auto& [content, form] : columns) {
      const Value value = read_value(reader, form, offset_bytes, sections);
      if (content == path_column) listed.path = value.text;
      if (content == folder_column) listed.folder = value.number;
    }
  }
  return all;
}

}  // namespace

std::string Unit::file_path(std::uint64_t index) const {
  const auto table = root_.number(At::stmt_list);
  if (!table) return {};
  ByteReader start(sections_.line, *table);
  std::uint64_t length = 0;
  const unsigned offset_bytes = read_initial_length(start, length);
  const auto version = start.read<std::uint16_t>();
  start.skip(version >= 5 ? 2 : 0);  // The sizes of addresses and segment selectors.
  ByteReader header(start.bytes(start.unsigned_of(offset_bytes)));
  header.skip(version >= 4 ? 5 : 4);             // The parameters of the line program.
  header.skip(header.read<std::uint8_t>() - 1);  // The lengths of its opcodes.

  const auto read_paths = [&](bool are_files) {
    return version >= 5 ? read_described_paths(header, offset_bytes, sections_)
                        : read_plain_paths(header, are_files);
  };
  const std::vector<ListedPath> folders = read_paths(false);
  const std::vector<ListedPath> files = read_paths(true);
  if (index >= files.size() || files[index].folder >= folders.size()) return {};
  const ListedPath& file = files[index];
  return std::filesystem::path(text(root_, At::comp_dir)) / folders[file.folder].path / file.path;
}

}  // namespace gpuharness::debuginfo::dwarf

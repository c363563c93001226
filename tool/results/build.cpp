#include "tool/results/build.hpp"

#include <elf.h>

#include <fstream>

#include "common/debuginfo/byte_reader.hpp"
#include "common/debuginfo/elf_file.hpp"
#include "common/debuginfo/mapped_file.hpp"
#include "common/os/environment.hpp"
#include "common/os/signature.hpp"
#include "common/os/spawn.hpp"

namespace gpuharness::results {
namespace {

constexpr const char* cmake_cache_name = "CMakeCache.txt";

/// Gives an empty path if the project is no longer where the tree was configured from.
os::Path cmake_project_of(const os::Path& tree) {
  constexpr std::string_view key = "CMAKE_HOME_DIRECTORY:INTERNAL=";
  std::ifstream cache(tree / cmake_cache_name);
  std::error_code error;
  for (std::string line; std::getline(cache, line);) {
    if (!line.starts_with(key)) continue;
    const os::Path project = line.substr(key.size());
    return is_directory(project, error) ? project : os::Path();
  }
  return {};
}

}  // namespace

Build checkout_around(const os::Path& folder) {
  const auto git = os::find_program("git");
  if (!git || folder.empty()) return {};
  const os::Strings lines = os::split(
      os::output_of({*git, "-C", folder, "rev-parse", "--show-toplevel", "--verify", "-q", "HEAD"},
                    os::Seconds(2)),
      "\n");
  if (lines.empty()) return {};
  Build checkout{.source = lines[0], .commit = lines.size() == 2 ? lines[1] : ""};
  // git resolves links, but the compiler has named the sources as CMake spells them.
  std::error_code error;
  for (os::Path above = folder; above.has_relative_path(); above = above.parent_path()) {
    if (equivalent(above, lines[0], error)) checkout.source = above;
  }
  return checkout;
}

std::string build_id_of(const os::Path& program) {
  const debuginfo::MappedFile file(program);
  debuginfo::ByteReader note(debuginfo::ElfFile(file.content()).content(".note.gnu.build-id"));
  const auto header = note.read<Elf64_Nhdr>();
  note.skip(header.n_namesz);
  return os::to_hex(note.bytes(header.n_descsz));
}

os::Strings library_folders_of(const os::Path& program) {
  const debuginfo::MappedFile file(program);
  const debuginfo::ElfFile elf(file.content());
  for (debuginfo::ByteReader entries(elf.content(".dynamic")); !entries.at_end();) {
    const auto entry = entries.read<Elf64_Dyn>();
    if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
      return os::split(debuginfo::string_at(elf.content(".dynstr"), entry.d_un.d_val), ":");
  }
  return {};
}

bool is_build_tree(const os::Path& folder) {
  std::error_code error;
  return is_regular_file(folder / cmake_cache_name, error);
}

os::Path build_tree_around(os::Path path) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (is_build_tree(path)) return path;
  }
  return {};
}

os::Path path_within(const os::Path& path, const os::Path& folder) {
  if (folder.empty()) return {};
  const os::Path inner = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return inner.empty() || *inner.begin() == ".." ? os::Path() : inner;
}

Build build_of(const os::Path& program, const os::Path& directory) {
  os::Path tree = build_tree_around(program);
  if (tree.empty()) tree = build_tree_around(directory);
  const os::Path project = tree.empty() ? tree : cmake_project_of(tree);
  Build build = checkout_around(project.empty() ? directory : project);
  if (build.source.empty()) build.source = project;
  build.id = build_id_of(program);
  build.program = path_within(program, tree);
  build.tree = tree;
  return build;
}

std::string installed_driver() {
  std::string version;
  std::ifstream("/sys/module/nvidia/version") >> version;
  return version;
}

}  // namespace gpuharness::results

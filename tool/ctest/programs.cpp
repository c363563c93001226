#include "tool/ctest/programs.hpp"

#include <set>

namespace gpuharness::ctest {
namespace {

std::string from_hexadecimal(const std::string& digits) {
  std::string bytes;
  for (std::size_t at = 0; at < digits.size(); at += 2) {
    bytes += static_cast<char>(std::stoi(digits.substr(at, 2), nullptr, 16));
  }
  return bytes;
}

}  // namespace

std::string real_path_of(const std::string& path) {
  if (!path.starts_with('/')) return path;
  std::error_code error;
  const os::Path real = std::filesystem::weakly_canonical(path, error);
  return error ? path : real.string();
}

Program parse_program(std::string_view text) {
  const os::Strings lines = os::split(text, "\n");
  if (lines.size() < 2) throw std::runtime_error("the file of an attached program is cut short");
  os::Variables defaults;
  for (std::size_t index = 2; index < lines.size(); ++index) {
    const std::string& line = lines[index];
    const std::size_t equals = line.find('=');
    defaults[line.substr(0, equals)] = from_hexadecimal(line.substr(equals + 1));
  }
  const os::Variables given = settings::gather(defaults);
  return {.path = real_path_of(lines[0]),
          .has_batches = lines[1] == "1",
          .settings = settings::parse(given, settings::BadValues::ignore),
          .has_debug_script = given.contains("GPUHARNESS_DEBUG_SCRIPT")};
}

std::vector<Program> read_programs(const os::Path& generated_folder) {
  std::set<os::Path> files;
  for (const auto& entry : std::filesystem::directory_iterator(generated_folder / "programs")) {
    if (entry.path().extension() == ".txt") files.insert(entry.path());
  }
  std::vector<Program> programs;
  programs.reserve(files.size());
  for (const auto& file : files) programs.push_back(parse_program(os::read_file(file)));
  return programs;
}

}  // namespace gpuharness::ctest

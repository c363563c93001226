// Prints what device_lines.hpp finds for each instruction of a cubin. With a second argument it
// reads that many damaged copies instead, and prints how many still gave a line.
#include <iostream>
#include <random>

#include "common/debuginfo/device_lines.hpp"
#include "common/os/file.hpp"

namespace {

using namespace gpuharness;

constexpr std::uint64_t instruction_bytes = 16;

void print_function(const std::string& cubin, const std::string& symbol) {
  for (std::uint64_t offset = 0;; offset += instruction_bytes) {
    const os::Stack frames = debuginfo::device_frames(cubin, symbol, offset);
    if (frames.empty()) return;
    std::cout << symbol << '\t' << debuginfo::nearest_user_frame(cubin, symbol, offset).line;
    for (const auto& frame : frames) std::cout << '\t' << frame.file << ':' << frame.line;
    std::cout << '\n';
  }
}

bool damaged_copy_gives_a_line(std::string cubin, std::mt19937& random) {
  for (auto bytes = random() % 200; bytes > 0; --bytes) {
    cubin[random() % cubin.size()] = static_cast<char>(random());
  }
  if (random() % 10 == 0) cubin.resize(random() % cubin.size());
  bool found = false;
  for (const auto& symbol : debuginfo::device_functions(cubin)) {
    const std::uint64_t offset = random() % 8 * instruction_bytes;
    found |= !debuginfo::device_frames(cubin, symbol, offset).empty();
    found |= debuginfo::nearest_user_frame(cubin, symbol, offset).line != 0;
  }
  return found;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) return 2;
  const std::string cubin = os::read_file(argv[1]);
  if (argc == 2) {
    for (const auto& symbol : debuginfo::device_functions(cubin)) print_function(cubin, symbol);
    return 0;
  }
  std::mt19937 random(1);
  int readable = 0;
  for (int copies = std::stoi(argv[2]); copies > 0; --copies) {
    readable += damaged_copy_gives_a_line(cubin, random) ? 1 : 0;
  }
  std::cout << readable << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

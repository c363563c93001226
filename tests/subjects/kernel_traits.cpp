// Prints the kernels of a cubin that have an instruction with which threads wait, or that use a
// texture. Usage: kernel_traits spins|textures CUBIN MAJOR
#include <iostream>

#include "common/debuginfo/cubin.hpp"
#include "common/debuginfo/machine_code.hpp"
#include "common/debuginfo/mapped_file.hpp"

int main(int argc, char** argv) {
  using namespace gpuharness::debuginfo;
  if (argc != 4) return 2;
  const MappedFile file(argv[2]);
  const Cubin cubin(file.content());
  for (const Cubin::Function& function : cubin.functions()) {
    bool spins = false;
    for (std::size_t at = 0; at < function.code.size(); at += instruction_bytes)
      spins = spins || may_spin(function.code.substr(at), std::atoi(argv[3]));
    if (std::string_view(argv[1]) == "spins" ? spins : uses_texture(function.code))
      std::cout << function.symbol << '\n';
  }
}

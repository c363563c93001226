// Prints the kernels of a cubin that have an instruction with which threads wait.
// Usage: spinning_kernels CUBIN MAJOR
#include <iostream>

#include "common/debuginfo/cubin.hpp"
#include "common/debuginfo/machine_code.hpp"
#include "common/debuginfo/mapped_file.hpp"

int main(int argc, char** argv) {
  using namespace gpuharness::debuginfo;
  if (argc != 3) return 2;
  const MappedFile file(argv[1]);
  const Cubin cubin(file.content());
  for (const Cubin::Function& function : cubin.functions()) {
    bool spins = false;
    for (std::size_t at = 0; at < function.code.size(); at += instruction_bytes)
      spins = spins || may_spin(function.code.substr(at), std::atoi(argv[2]));
    if (spins) std::cout << function.symbol << '\n';
  }
}

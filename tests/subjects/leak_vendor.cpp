#include "tests/subjects/leak_device.hpp"

void vendor_allocate(std::size_t bytes) {
  void* memory = nullptr;
  DEVICE_ALLOCATE(memory, bytes);
}

#include "listeners/gtest/array_reading.hpp"

#include <stdexcept>

namespace gpuharness::listeners {
namespace {

/// Makes the context that owns some memory the thread's own for a while. Memory from a pool has no
/// context, and the thread then keeps the one that it has.
class OwningContext {
 public:
  OwningContext(const intercept::Driver& driver, CUdeviceptr address) : driver_(driver) {
    const intercept::InternalCalls internal;
    driver.current_context(&previous_);
    driver.call("cuPointerGetAttribute", &owner_, CU_POINTER_ATTRIBUTE_CONTEXT, address);
    if (differs()) driver.set_context(owner_);
  }
  OwningContext(const OwningContext&) = delete;
  OwningContext& operator=(const OwningContext&) = delete;
  ~OwningContext() {
    const intercept::InternalCalls internal;
    if (differs()) driver_.set_context(previous_);
  }

 private:
  bool differs() const { return owner_ != nullptr && owner_ != previous_; }

  const intercept::Driver& driver_;
  CUcontext previous_ = nullptr;
  CUcontext owner_ = nullptr;
};

}  // namespace

HostBytes read_device_array(const intercept::Driver& driver, const detail::ArrayView& array,
                            const std::string& name) {
  if (array.data == nullptr) throw std::runtime_error(name + " is a null pointer");
  HostBytes copy(static_cast<char*>(std::calloc(array.count, array.width)));
  if (!copy) throw std::runtime_error(name + " is too large for the host's memory");

  const auto address = reinterpret_cast<CUdeviceptr>(array.data);
  const OwningContext context(driver, address);
  if (const CUresult result = driver.call("cuCtxSynchronize"); result != CUDA_SUCCESS) {
    throw std::runtime_error("the wait for the device gave " + driver.error_name(result));
  }
  // Unlike cuMemcpy, this refuses a pointer that is not CUDA's, and does not read through it.
  const std::size_t bytes = array.count * array.width;
  const CUresult result = driver.call("cuMemcpyDtoH_v2", copy.get(), address, bytes);
  if (result == CUDA_SUCCESS) return copy;
  throw std::runtime_error(
      "the copy of " + name + " to the host gave " + driver.error_name(result) +
      (result == CUDA_ERROR_INVALID_VALUE
           ? "; its " + std::to_string(bytes) + " bytes must lie in one live CUDA allocation"
           : ""));
}

}  // namespace gpuharness::listeners

#pragma once

#include <map>
#include <mutex>
#include <unordered_set>

#include "common/debuginfo/cubin.hpp"
#include "common/debuginfo/line_map.hpp"

namespace gpuharness::meters {

/// Keeps a copy of each cubin that the driver has loaded. Any thread may use it.
class LoadedCubins {
 public:
  /// A function that is not known has no code and no lines.
  struct Function {
    std::string_view code;
    bool is_kernel = true;
    debuginfo::LineMap lines;
  };

  void add(std::uint32_t id, std::string_view image);

  /// The result lives as long as this object.
  const Function& function(std::uint32_t id, const std::string& symbol);

  /// Whether a kernel's cubin has device functions with code of their own, as with -G or -rdc.
  bool may_call_functions(std::string_view kernel);

 private:
  struct Entry {
    explicit Entry(std::string_view bytes) : image(bytes), cubin(image) {}

    std::string image;
    debuginfo::Cubin cubin;
    std::map<std::string, Function> functions;  ///< Those that have been asked for.
  };

  std::mutex mutex_;
  std::map<std::uint32_t, Entry> entries_;
  std::unordered_set<std::string_view> callers_;
};

}  // namespace gpuharness::meters

#pragma once

#include <cstdint>
#include <string>

namespace gpuharness::report {

/// Three significant digits: "912 ns", "1.25 ms".
std::string duration_text(std::uint64_t ns);

/// "512 B", "1.50 MiB".
std::string bytes_text(std::uint64_t bytes);

}  // namespace gpuharness::report

#pragma once

/// The names of the figures in Counter records. They are keys in result.json too, which
/// docs/result.schema.json describes, and must never change.
namespace gpuharness::journal::counter {

// The hardware counters give these.
constexpr const char* duration_ns = "duration_ns";
constexpr const char* compute_percent = "compute_percent";
constexpr const char* dram_percent = "dram_percent";
constexpr const char* l2_percent = "l2_percent";
constexpr const char* l1_percent = "l1_percent";
constexpr const char* occupancy_percent = "occupancy_percent";
constexpr const char* dram_bytes = "dram_bytes";
constexpr const char* fp32_operations = "fp32_operations";
constexpr const char* fp64_operations = "fp64_operations";
constexpr const char* peak_dram_bytes_per_s = "peak_dram_bytes_per_s";
constexpr const char* peak_fp32_per_s = "peak_fp32_per_s";
constexpr const char* peak_fp64_per_s = "peak_fp64_per_s";

// The CUDA driver gives these, and needs no permission for that.
constexpr const char* registers = "registers";
constexpr const char* shared_bytes = "shared_bytes";
constexpr const char* resident_blocks = "resident_blocks";
constexpr const char* multiprocessors = "multiprocessors";
constexpr const char* sm_threads = "sm_threads";
constexpr const char* sm_blocks = "sm_blocks";
constexpr const char* sm_registers = "sm_registers";

}  // namespace gpuharness::journal::counter

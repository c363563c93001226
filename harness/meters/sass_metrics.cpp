#include "harness/meters/sass_metrics.hpp"

#include <cupti_pcsampling.h>

#include <algorithm>
#include <cstdlib>
#include <span>

#include "common/debuginfo/machine_code.hpp"

#if __has_include(<cupti_sass_metrics.h>)
#include <cupti_sass_metrics.h>
#endif

namespace gpuharness::meters {

std::uint32_t SassMetrics::cubin_id(const capture::Cupti& cupti, std::string_view cubin) {
  CUpti_GetCubinCrcParams parameters{CUpti_GetCubinCrcParamsSize, cubin.size(), cubin.data()};
  const auto get_crc =
      reinterpret_cast<decltype(&cuptiGetCubinCrc)>(dlsym(cupti.library, "cuptiGetCubinCrc"));
  if (get_crc != nullptr) get_crc(&parameters);
  return static_cast<std::uint32_t>(parameters.cubinCrc);
}

#if __has_include(<cupti_sass_metrics.h>)

void SassMetrics::configure(CUdevice device) {
  using journal::Counts;
  constexpr std::array metrics = std::to_array<std::pair<const char*, Member>>({
      {"smsp__sass_inst_executed", &Counts::instructions},
      {"smsp__sass_thread_inst_executed", &Counts::threads},
      {"smsp__sass_thread_inst_executed_pred_on", &Counts::hits},
      {"smsp__sass_sectors_mem_global", &Counts::sectors},
      {"smsp__sass_sectors_mem_global_ideal", &Counts::ideal_sectors},
      {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared", &Counts::wavefronts},
      {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal", &Counts::ideal_wavefronts},
      {"smsp__sass_sectors_mem_local", &Counts::local_sectors},
      {"smsp__sass_branch_targets_threads_divergent", &Counts::divergent_branches},
  });
  const char* chip = api_.chip_name(device);
  std::map<std::uint64_t, Member> members;
  std::vector<CUpti_SassMetrics_Config> configurations;
  for (const auto& [name, member] : metrics) {
    const auto found =
        api_.call("cuptiSassMetricsGetProperties",
                  GPUHARNESS_PARAMETERS(CUpti_SassMetrics_GetProperties_Params, chip, name));
    members[found.metric.metricId] = member;
    configurations.push_back({found.metric.metricId, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
  }
  api_.call("cuptiSassMetricsSetConfig",
            GPUHARNESS_PARAMETERS(CUpti_SassMetricsSetConfig_Params, configurations.size(),
                                  configurations.data(), static_cast<std::uint32_t>(device)));
  members_by_metric_[device] = members;
}

void SassMetrics::enable(CUcontext context, CUdevice device, Patching patching) {
  if (!members_by_metric_.contains(device)) configure(device);
  const std::uint8_t is_lazy = patching == Patching::at_first_launch ? 1 : 0;
  api_.call("cuptiSassMetricsEnable",
            GPUHARNESS_PARAMETERS(CUpti_SassMetricsEnable_Params, context, is_lazy));
}

void SassMetrics::disable(CUcontext context) {
  api_.call("cuptiSassMetricsDisable",
            GPUHARNESS_PARAMETERS(CUpti_SassMetricsDisable_Params, context));
}

struct SassMetrics::Buffers {
  std::vector<CUpti_SassMetrics_Data> records;
  std::vector<CUpti_SassMetrics_InstanceValue> values;
};

std::vector<InstructionCounts> SassMetrics::take(CUcontext context, CUdevice device) {
  const auto size =
      api_.call("cuptiSassMetricsGetDataProperties",
                GPUHARNESS_PARAMETERS(CUpti_SassMetricsGetDataProperties_Params, context));
  const std::size_t count = size.numOfPatchedInstructionRecords;
  if (count == 0) return {};
  if (!buffers_) buffers_ = std::make_shared<Buffers>();
  auto& [records, values] = *buffers_;
  records.assign(count, {.structSize = sizeof(CUpti_SassMetrics_Data)});
  values.assign(count * size.numOfInstances, {});
  for (std::size_t i = 0; i < count; ++i)
    records[i].pInstanceValues = &values[i * size.numOfInstances];
  api_.call("cuptiSassMetricsFlushData",
            GPUHARNESS_PARAMETERS(CUpti_SassMetricsFlushData_Params, context, count,
                                  size.numOfInstances, records.data()));

  const auto& members = members_by_metric_.at(device);
  std::vector<InstructionCounts> functions;
  // A record's functionIndex is no key, because the functions of a module can share one.
  std::map<std::pair<std::uint32_t, std::string_view>, std::size_t> positions;
  auto known = positions.end();
  for (const CUpti_SassMetrics_Data& record : records) {
    if (record.functionName == nullptr) continue;
    const std::pair key(record.cubinCrc, std::string_view(record.functionName));
    if (known == positions.end() || known->first != key)
      known = positions.try_emplace(key, functions.size()).first;
    if (known->second == functions.size())
      functions.push_back({record.cubinCrc, record.functionName});
    auto& instructions = functions[known->second].instructions;
    const std::size_t index = record.pcOffset / debuginfo::instruction_bytes;
    if (index >= instructions.size()) instructions.resize(index + 1);
    for (const auto& [metric, value] : std::span(record.pInstanceValues, size.numOfInstances)) {
      if (value == 0) continue;
      // A device function's records come once more for each kernel that can call it, and each
      // copy holds the whole count.
      if (const auto found = members.find(metric); found != members.end())
        instructions[index].*found->second = std::max(instructions[index].*found->second, value);
    }
  }
  // CUPTI 13 copies the name for each record and never frees it, which would cost a suite of
  // templates gigabytes.
  const bool names_are_copies = api_.version() / 10'000 == 13 && records.size() > 1 &&
                                records[0].functionName != records[1].functionName;
  if (!names_are_copies) return functions;
  for (const auto& record : records) std::free(const_cast<char*>(record.functionName));
  return functions;
}

#else

void SassMetrics::disable(CUcontext /*context*/) {}

void SassMetrics::enable(CUcontext /*context*/, CUdevice /*device*/, Patching /*patching*/) {
  throw std::runtime_error("gpuharness was built with a CUDA toolkit without cupti_sass_metrics.h");
}

std::vector<InstructionCounts> SassMetrics::take(CUcontext /*context*/, CUdevice /*device*/) {
  return {};
}

#endif

}  // namespace gpuharness::meters

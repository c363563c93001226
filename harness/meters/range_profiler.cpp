#include "harness/meters/range_profiler.hpp"

#if __has_include(<cupti_range_profiler.h>)
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "common/journal/counter_names.hpp"

namespace gpuharness::meters {
namespace {

/// A figure is the sum of its terms. A term is a metric times a factor, and times a clock rate if
/// the metric is for one cycle. The metrics are those that Nsight Compute shows.
struct Term {
  const char* figure;
  const char* metric;
  double factor = 1;
  const char* clock = nullptr;
};

namespace counter = journal::counter;
constexpr const char* sm_clock = "sm__cycles_elapsed.avg.per_second";
constexpr const char* dram_clock = "dram__cycles_elapsed.avg.per_second";
// clang-format off
constexpr std::array counter_terms = std::to_array<Term>({
    {counter::duration_ns, "gpu__time_duration.sum"},
    {counter::compute_percent, "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
    {counter::dram_percent, "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
    {counter::l2_percent, "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
    {counter::l1_percent, "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"},
    {counter::occupancy_percent, "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {counter::dram_bytes, "dram__bytes.sum"},
    {counter::fp32_operations, "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum"},
    {counter::fp32_operations, "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum"},
    {counter::fp32_operations, "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum", 2},
    {counter::fp64_operations, "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum"},
    {counter::fp64_operations, "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum"},
    {counter::fp64_operations, "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum", 2},
    {counter::peak_dram_bytes_per_s, "dram__bytes.sum.peak_sustained", 1, dram_clock},
    {counter::peak_fp32_per_s, "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained", 2, sm_clock},
    {counter::peak_fp64_per_s, "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained", 2, sm_clock},
});
// clang-format on

class CuptiRangeProfiler final : public RangeProfiler {
 public:
  CuptiRangeProfiler(const capture::Cupti& cupti, CUcontext context, CUdevice device)
      : api_(cupti) {
    configure(api_.chip_name(device));
    target_ = api_.call("cuptiRangeProfilerEnable",
                        GPUHARNESS_PARAMETERS(CUpti_RangeProfiler_Enable_Params, context))
                  .pRangeProfilerObject;
    data_.resize(api_.call("cuptiRangeProfilerGetCounterDataSize",
                           GPUHARNESS_PARAMETERS(CUpti_RangeProfiler_GetCounterDataSize_Params,
                                                 target_, metrics_.data(), metrics_.size(), 1, 1))
                     .counterDataSize);
  }
  CuptiRangeProfiler(const CuptiRangeProfiler&) = delete;
  CuptiRangeProfiler& operator=(const CuptiRangeProfiler&) = delete;

  // NOLINTNEXTLINE(bugprone-exception-escape): a CUPTI that got this far has both functions.
  ~CuptiRangeProfiler() override {
    auto target = GPUHARNESS_PARAMETERS(CUpti_RangeProfiler_Disable_Params, target_);
    api_.try_call("cuptiRangeProfilerDisable", &target);
    close_host();
  }

  void start() override {
    api_.call("cuptiRangeProfilerCounterDataImageInitialize",
              GPUHARNESS_PARAMETERS(CUpti_RangeProfiler_CounterDataImage_Initialize_Params, target_,
                                    data_.size(), data_.data()));
    auto one_range = GPUHARNESS_PARAMETERS(
        CUpti_RangeProfiler_SetConfig_Params, target_, configuration_.size(), configuration_.data(),
        data_.size(), data_.data(), CUPTI_AutoRange, CUPTI_KernelReplay);
    one_range.maxRangesPerPass = one_range.numNestingLevels = 1;
    one_range.minNestingLevel = one_range.targetNestingLevel = 1;
    api_.call("cuptiRangeProfilerSetConfig", one_range);
    api_.call("cuptiRangeProfilerStart",
              GPUHARNESS_PARAMETERS(CUpti_RangeProfiler_Start_Params, target_));
  }

  CounterValues stop() override {
    api_.call("cuptiRangeProfilerStop",
              GPUHARNESS_PARAMETERS(CUpti_RangeProfiler_Stop_Params, target_));
    api_.call("cuptiRangeProfilerDecodeData",
              GPUHARNESS_PARAMETERS(CUpti_RangeProfiler_DecodeData_Params, target_));
    std::vector<double> values(metrics_.size());
    auto evaluation =
        GPUHARNESS_PARAMETERS(CUpti_Profiler_Host_EvaluateToGpuValues_Params, host_, data_.data(),
                              data_.size(), 0, metrics_.data(), metrics_.size(), values.data());
    // There is no range if the driver has refused the launch.
    if (api_.try_call("cuptiProfilerHostEvaluateToGpuValues", &evaluation) != CUPTI_SUCCESS)
      return {};
    const auto value_of = [&](const char* metric) {
      const auto found = std::find(metrics_.begin(), metrics_.end(), metric);
      return found != metrics_.end() ? values[found - metrics_.begin()] : NAN;
    };
    CounterValues figures;
    for (const auto& [figure, metric, factor, clock] : counter_terms)
      figures[figure] += factor * value_of(metric) * (clock != nullptr ? value_of(clock) : 1);
    std::erase_if(figures, [](const auto& figure) { return !std::isfinite(figure.second); });
    return figures;
  }

 private:
  void close_host() {
    auto host = GPUHARNESS_PARAMETERS(CUpti_Profiler_Host_Deinitialize_Params, host_);
    if (host_ != nullptr) api_.try_call("cuptiProfilerHostDeinitialize", &host);
  }

  /// Makes a new host object for `metrics`, and returns whether the GPU has them all.
  bool open_host(const char* chip, std::vector<const char*> metrics) {
    close_host();
    host_ = api_.call("cuptiProfilerHostInitialize",
                      GPUHARNESS_PARAMETERS(CUpti_Profiler_Host_Initialize_Params,
                                            CUPTI_PROFILER_TYPE_RANGE_PROFILER, chip))
                .pHostObject;
    auto all = GPUHARNESS_PARAMETERS(CUpti_Profiler_Host_ConfigAddMetrics_Params, host_,
                                     metrics.data(), metrics.size());
    return api_.try_call("cuptiProfilerHostConfigAddMetrics", &all) == CUPTI_SUCCESS;
  }

  /// Leaves out the metrics that this GPU lacks. The others must be added in one call, or each
  /// would get passes of its own.
  void configure(const char* chip) {
    metrics_ = {sm_clock, dram_clock};
    for (const Term& term : counter_terms) metrics_.push_back(term.metric);
    if (!open_host(chip, metrics_)) {
      std::erase_if(metrics_, [&](const char* metric) { return !open_host(chip, {metric}); });
      open_host(chip, metrics_);
    }
    configuration_.resize(
        api_.call("cuptiProfilerHostGetConfigImageSize",
                  GPUHARNESS_PARAMETERS(CUpti_Profiler_Host_GetConfigImageSize_Params, host_))
            .configImageSize);
    api_.call("cuptiProfilerHostGetConfigImage",
              GPUHARNESS_PARAMETERS(CUpti_Profiler_Host_GetConfigImage_Params, host_,
                                    configuration_.size(), configuration_.data()));
  }

  ProfilerApi api_;
  CUpti_Profiler_Host_Object* host_ = nullptr;
  CUpti_RangeProfiler_Object* target_ = nullptr;
  std::vector<const char*> metrics_;
  std::vector<std::uint8_t> configuration_;
  std::vector<std::uint8_t> data_;
};

}  // namespace

std::unique_ptr<RangeProfiler> RangeProfiler::open(const capture::Cupti& cupti, CUcontext context,
                                                   CUdevice device) {
  return std::make_unique<CuptiRangeProfiler>(cupti, context, device);
}

}  // namespace gpuharness::meters

#else

std::unique_ptr<gpuharness::meters::RangeProfiler> gpuharness::meters::RangeProfiler::open(
    const capture::Cupti& /*cupti*/, CUcontext /*context*/, CUdevice /*device*/) {
  throw std::runtime_error("gpuharness was built with a CUDA toolkit older than 12.6");
}

#endif

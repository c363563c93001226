#include "debughooks/snapshots/device_images.hpp"

#include <algorithm>
#include <numeric>

#include "debughooks/snapshots/scan_kernels.hpp"

namespace gpuharness::debughooks {

std::unique_ptr<DeviceImages> DeviceImages::create() {
  auto images = std::make_unique<DeviceImages>();
  CUmodule module = nullptr;
  const bool works =
      images->succeeds("cuStreamCreate", &images->stream_, unsigned{CU_STREAM_NON_BLOCKING}) &&
      images->succeeds("cuModuleLoadData", &module, scan_kernels_ptx) &&
      images->succeeds("cuModuleGetFunction", &images->compare_, module, "compare") &&
      images->succeeds("cuModuleGetFunction", &images->find_new_, module, "find_new") &&
      images->reserve(images->result_, sizeof(KernelResult)) && images->agrees_with_host();
  return works ? std::move(images) : nullptr;
}

/// The digests of replays are compared with each other, wherever each was computed. So the kernels
/// are used only after they have given the host's answers for a small sample.
bool DeviceImages::agrees_with_host() {
  const Blocks blocks{{0x1000, {64, 2}}, {0x2000, {64, 1}}};
  const std::array<std::uint32_t, 9> words{7, 0x7fff'ffff, 0x1008, 0, 0x2040, 0, 1, 0x7fff'ffff, 3};
  const std::string_view sample(reinterpret_cast<const char*>(words.data()), sizeof words - 1);
  const BitSearch search{{4, 1}, 8, 0xffff'ffff, 0x7fff'ffff, 0x7fff'ffff};
  const bool agrees =
      succeeds("cuMemsetD8Async", result_.address, std::uint8_t{0}, sample.size(), stream_) &&
      take_before({{result_.address, sample.size()}}) &&
      succeeds("cuMemcpyHtoDAsync_v2", result_.address, sample.data(), sample.size(), stream_) &&
      take_after() && digest_if_changed(0, blocks) == address_independent_digest(sample, blocks) &&
      find_new(0, search) == find_new_bits({}, sample, search);
  forget_blocks();
  return agrees;
}

bool DeviceImages::reserve(Scratch& scratch, std::uint64_t bytes) {
  if (bytes <= scratch.bytes) return true;
  if (scratch.bytes != 0) succeeds("cuMemFree_v2", scratch.address);
  bytes += bytes / 8;  // Buffers that grow step by step then cause few allocations.
  scratch.bytes = succeeds("cuMemAlloc_v2", &scratch.address, bytes) ? bytes : 0;
  return scratch.bytes != 0;
}

bool DeviceImages::take_before(const std::vector<WatchedRange>& ranges) {
  ranges_ = ranges;
  has_failed_ = false;
  offsets_.clear();
  image_bytes_ = 0;
  for (const WatchedRange& range : ranges) {
    offsets_.push_back(image_bytes_);
    image_bytes_ += (range.bytes + 15) / 16 * 16;
  }
  return reserve(images_, 2 * image_bytes_) && take(0);
}

bool DeviceImages::take(std::uint64_t image_offset) {
  bool has_all = true;
  for (std::size_t i = 0; i < ranges_.size() && has_all; ++i) {
    has_all = succeeds("cuMemcpyAsync", images_.address + image_offset + offsets_[i],
                       ranges_[i].address, ranges_[i].bytes, stream_);
  }
  return driver_.synchronize_stream(stream_) == CUDA_SUCCESS && has_all;
}

bool DeviceImages::download(void* to, CUdeviceptr from, std::uint64_t bytes) {
  return succeeds("cuMemcpyDtoHAsync_v2", to, from, bytes, stream_) &&
         driver_.synchronize_stream(stream_) == CUDA_SUCCESS;
}

/// Returns the number of blocks in the table.
std::uint64_t DeviceImages::upload_blocks(const Blocks& blocks) {
  if (block_count_) return *block_count_;
  std::vector<std::array<std::uint64_t, 3>> table;
  for (const auto& block : blocks)
    table.push_back({block.first, block.first + block.second.bytes, pointer_shift(block)});
  const std::uint64_t bytes = table.size() * sizeof table[0];
  const bool is_there =
      reserve(block_table_, bytes) &&
      succeeds("cuMemcpyHtoDAsync_v2", block_table_.address, table.data(), bytes, stream_) &&
      driver_.synchronize_stream(stream_) == CUDA_SUCCESS;
  return block_count_.emplace(is_there ? table.size() : 0);
}

/// Both kernels take the two images, the number of items, `parameters`, and the result.
DeviceImages::KernelResult DeviceImages::run(CUfunction kernel, std::size_t range,
                                             std::uint64_t items,
                                             std::vector<std::uint64_t> parameters) {
  constexpr unsigned threads = 256;
  constexpr std::uint64_t items_for_each_thread = 8;
  const auto grid = static_cast<unsigned>(
      std::min<std::uint64_t>(items / (threads * items_for_each_thread) + 1, 1024));
  const CUdeviceptr before = images_.address + offsets_[range];
  parameters.insert(parameters.begin(), {before, before + image_bytes_, items});
  parameters.push_back(result_.address);
  std::vector<void*> pointers;
  pointers.reserve(parameters.size());
  for (std::uint64_t& parameter : parameters) pointers.push_back(&parameter);

  KernelResult result{};
  const bool has_run =
      succeeds("cuMemsetD8Async", result_.address, std::uint8_t{0}, sizeof result, stream_) &&
      succeeds("cuLaunchKernel", kernel, grid, 1U, 1U, threads, 1U, 1U, 0U, stream_,
               pointers.data(), static_cast<void**>(nullptr)) &&
      download(result.data(), result_.address, sizeof result);
  if (!has_run) has_failed_ = true;
  return has_run ? result : KernelResult{};
}

std::optional<std::uint64_t> DeviceImages::digest_if_changed(std::size_t range,
                                                             const Blocks& blocks) {
  const std::uint64_t bytes = ranges_[range].bytes;
  const std::uint64_t words = (bytes + 7) / 8;
  const std::uint64_t last_word_mask = ~std::uint64_t{0} >> (8 * (8 * words - bytes));
  const std::uint64_t block_count = upload_blocks(blocks);
  const auto result =
      run(compare_, range, words, {last_word_mask, block_table_.address, block_count});
  if (result[0] == 0) return std::nullopt;
  return std::accumulate(result.begin() + 1, result.end(), std::uint64_t{0});
}

std::optional<FoundSpan> DeviceImages::find_new(std::size_t range, const BitSearch& search) {
  const FloatRun& floats = search.run;
  const auto result = run(find_new_, range, ranges_[range].bytes / search.stride * floats.count,
                          {floats.offset, floats.count, floats.width(), search.stride, search.mask,
                           search.low, search.high});
  return result[0] != 0 ? std::optional(FoundSpan{~result[0], result[1]}) : std::nullopt;
}

std::string DeviceImages::read_before(std::size_t range, std::uint64_t offset,
                                      std::uint64_t bytes) {
  std::string content(bytes, '\0');
  return download(content.data(), images_.address + offsets_[range] + offset, bytes) ? content : "";
}

}  // namespace gpuharness::debughooks

#include "common/os/library_code.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

#include "common/os/file.hpp"
#include "common/os/text.hpp"

namespace gpuharness::os {
namespace {

// The names of libraries are given in full, because many that begin alike are not NVIDIA's, such as
// libcurl, or are the very code under test, such as libcudf.

// clang-format off
constexpr const char* cuda_core_libraries[] = {
    "libcuda", "libcudadebugger", "libcudart", "libcupti", "libnvidia", "libnvJitLink", "libnvrtc",
    "libnvToolsExt"};

constexpr const char* nvidia_compute_libraries[] = {
    "libcublas", "libcublasLt", "libcublasmp", "libcudnn", "libcudnn_adv*", "libcudnn_cnn*",
    "libcudnn_engines_*", "libcudnn_graph", "libcudnn_heuristic", "libcudnn_ops*", "libcudss",
    "libcufft", "libcufftMp", "libcufftw", "libcufile", "libcurand", "libcusolver",
    "libcusolverM[gp]", "libcusparse", "libcusparseLt", "libcutensor", "libcutensorMg", "libnccl",
    "libnpp[cs]", "libnppi*", "libnvinfer", "libnvinfer_plugin", "libnvjpeg", "libnvshmem_host"};

/// The public functions of those libraries, by which their static forms are known.
constexpr const char* nvidia_compute_functions[] = {
    "cublas[A-Z]*", "cudnn[A-Z]*", "cudss[A-Z]*", "cufft[A-Z]*", "curand[A-Z]*", "cusolver[A-Z]*",
    "cusparse[A-Z]*", "cutensor[A-Z]*", "nccl[A-Z]*", "npp[is][A-Z]*", "nvjpeg[A-Z]*"};

/// A compiler's own libraries may be anywhere, as they are in a conda environment.
constexpr const char* compiler_libraries[] = {
    "libc", "libc++", "libgcc_s", "libgomp", "libm", "libpthread", "libstdc++", "lib[alt]san"};

/// The last is Linux's own, which has no file. The CUDA driver reads the clock there as it waits.
constexpr const char* system_libraries[] = {
    "/lib/*", "/lib64/*", "/usr/lib/*", "/usr/lib64/*", "linux-vdso.so.*"};

constexpr const char* library_headers[] = {
    // The system and its compilers.
    "/usr/include/*", "/usr/lib/*", "*/include/c++/*",
    // The CUDA toolkit.
    "/usr/local/cuda/*", "/opt/cuda/*", "*/cuda[-/]1[0-9].[0-9]*/include/*",
    "*/targets/*-linux/include/*", "*/include/crt/*", "*/cuda_runtime.h",
    // CCCL, installed or as a source tree that the build has fetched.
    "*/include/cccl/*", "*/include/thrust/*", "*/include/cub/*", "*/include/cuda/std/*",
    "*/thrust/thrust/*", "*/cub/cub/*", "*/libcudacxx/include/*", "*/cudax/include/*",
    "*/thrust-src/thrust/*", "*/cub-src/cub/*",
    "*/include/gpuharness/*",
    // Python's own modules, and installed packages.
    "*/lib/python3*/*", "*/lib64/python3*/*", "*/site-packages/*", "*/dist-packages/*",
    // addr2line may give the name of nvcc's temporary file in place of the user's.
    "*/tmpxft_*.cudafe1.cpp"};

constexpr const char* library_namespaces[] = {
    "std::*", "__gnu_cxx::*", "thrust::*", "cub::*", "cuda::std::*", "cudart::*"};

constexpr const char* source_files[] = {"*.cu", "*.cpp", "*.cc", "*.cxx"};

constexpr const char* cuda_runtime_functions[] = {"cuda[A-Z]*", "libcudart_static_*"};
// clang-format on

bool matches_any(const std::string& text, std::span<const char* const> patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const char* pattern) { return fnmatch(pattern, text.c_str(), 0) == 0; });
}

/// Gives "libcublas" for "/x/libcublas.so.12", and for a Python wheel's "libcublas-1a2b.so".
std::string library_name(const std::string& object) {
  const std::string file = object.substr(object.rfind('/') + 1);
  return file.substr(0, file.find_first_of(".-"));
}

/// Gives "ns::sort" for "void ns::sort<float>(float*)".
std::string qualified_name(std::string_view function) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name;
  int depth = 0;
  for (std::size_t i = 0; i < function.size(); ++i) {
    const char c = function[i];
    if (function.substr(i).starts_with(anonymous)) {
      i += anonymous.size() - 1;
    } else if (c == '<' || c == '>') {
      depth += c == '<' ? 1 : -1;
    } else if (depth == 0) {
      if (c == '(' || name.ends_with("::operator")) break;
      name += c;
      if (c == ' ') name.clear();  // What came before was the return type.
    }
  }
  return name;
}

/// Gives "sort" for "void ns::sort<float>(float*)".
std::string plain_name(const std::string& function) {
  const std::string name = qualified_name(function);
  return name.substr(name.rfind(':') + 1);
}

/// A toolkit may be installed anywhere, and is then known by the runtime's header.
bool is_in_toolkit_include_folder(const std::string& file) {
  const auto folder = file.rfind("/include/");
  std::error_code error;
  return folder != std::string::npos &&
         std::filesystem::exists(file.substr(0, folder) + "/include/cuda_runtime_api.h", error);
}

bool is_launch_stub(const Frame& frame) {
  return frame.function.find("__device_stub") != std::string::npos ||
         frame.file.ends_with(".cudafe1.stub.c");
}

/// Gives the plain name of the kernel that a stub launches, or nothing if its name does not say.
std::string kernel_of_stub(const std::string& function) {
  constexpr std::string_view before_name = "__wrapper__device_stub_";
  constexpr std::string_view before_symbol = "__device_stub_";
  const std::string name = plain_name(function);
  if (name.starts_with(before_name)) return name.substr(before_name.size());
  if (!name.starts_with(before_symbol)) return {};
  const std::string symbol = name.substr(before_symbol.size());
  const std::string kernel = demangle(symbol);
  return kernel != symbol ? plain_name(kernel) : "";
}

/// addr2line may give an inlined function the name of the function that it was inlined into. This
/// says whether that may have happened to the first of `frames`.
bool has_name_of_outer_function(std::span<const Frame> frames) {
  const auto is_same_call = [&](const Frame& frame) {
    return frame.offset == frames[0].offset && frame.object == frames[0].object;
  };
  const auto outermost = std::find_if_not(frames.begin(), frames.end(), is_same_call) - 1;
  return outermost != frames.begin() &&
         plain_name(outermost->function) == plain_name(frames[0].function);
}

}  // namespace

bool is_library_object(const std::string& object) {
  const std::string name = library_name(object);
  if (object.find(".so", object.rfind('/') + 1) == std::string::npos) return false;
  return matches_any(object, system_libraries) || matches_any(name, compiler_libraries) ||
         matches_any(name, cuda_core_libraries) || matches_any(name, nvidia_compute_libraries);
}

bool is_library_header(const std::string& file) {
  // A trace at full detail asks about the same few files for each of its calls.
  thread_local std::unordered_map<std::string, bool> known;
  const auto [entry, is_new] = known.try_emplace(file);
  if (is_new) {
    const std::string path = Path(file).lexically_normal();
    entry->second = matches_any(path, library_headers) || is_in_toolkit_include_folder(path);
  }
  return entry->second;
}

bool is_library_function(const Frame& frame) {
  if (frame.is_interpreted()) return is_library_header(frame.file);
  const std::string name = qualified_name(frame.function);
  if (plain_name(frame.function).starts_with("__")) return true;
  // addr2line may give inlined code the name of the function around it, such as std::function's. A
  // library's templates are in headers, so a line of a source file is not one of theirs.
  if (matches_any(name, library_namespaces) && !matches_any(frame.file, source_files)) return true;
  // NVIDIA's static libraries have no source lines, so a function that has one is the user's,
  // whatever its name, unless it comes from a header.
  if (frame.line != 0) return is_library_header(frame.file);
  return matches_any(name, cuda_runtime_functions) || matches_any(name, nvidia_compute_functions);
}

bool is_test_runner(const Frame& frame) {
  const std::string name = qualified_name(frame.function);
  return name.starts_with("testing::internal::Handle") || name.starts_with("Catch::RunContext::") ||
         (name.starts_with("Catch::TestInvoker") && frame.line == 0);
}

bool is_in_harness(const Frame& frame) {
  return library_name(frame.object).starts_with("libgpuharness");
}

bool is_in_nvidia_compute_library(const Frame& frame) {
  return matches_any(library_name(frame.object), nvidia_compute_libraries) ||
         (frame.line == 0 && matches_any(qualified_name(frame.function), nvidia_compute_functions));
}

const Frame* caller_in(const Stack& stack) {
  std::string kernel;
  bool follows_stub = false;
  for (auto frame = stack.begin(); frame != stack.end(); ++frame) {
    // The framework calls the case, so no frame beyond this one is the case's own.
    if (is_test_runner(*frame)) break;
    if (is_launch_stub(*frame)) {
      if (kernel.empty()) kernel = kernel_of_stub(frame->function);
      follows_stub = true;
      continue;
    }
    // nvcc also generates a host function with the kernel's own name and line, which calls the
    // stub.
    const bool may_be_kernel = std::exchange(follows_stub, false) &&
                               (kernel.empty() || plain_name(frame->function) == kernel ||
                                has_name_of_outer_function({frame, stack.end()}));
    const bool is_library =
        is_library_object(frame->object) || is_library_function(*frame) || is_in_harness(*frame);
    if (!may_be_kernel && !is_library && !frame->function.empty()) return &*frame;
  }
  return nullptr;
}

}  // namespace gpuharness::os

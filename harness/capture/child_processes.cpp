#include "harness/capture/child_processes.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <new>

namespace gpuharness::capture {
namespace {

std::atomic<bool>* new_flag_shared_with_children() {
  void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return page != MAP_FAILED ? new (page) std::atomic<bool>(false) : nullptr;
}

/// This sum grows whenever the process has waited for a child, however that child was started.
std::int64_t page_faults_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage.ru_minflt;
}

}  // namespace

ChildProcesses::ChildProcesses()
    : child_used_gpu_(new_flag_shared_with_children()),
      page_faults_of_ended_children_(page_faults_of_children()) {}

void ChildProcesses::note_use_of_gpu_in_child() {
  if (child_used_gpu_ != nullptr) *child_used_gpu_ = true;
}

void ChildProcesses::record(journal::Writer& journal) {
  const std::int64_t page_faults = page_faults_of_children();
  const bool child_ended = page_faults_of_ended_children_.exchange(page_faults) != page_faults;
  if (child_used_gpu_ != nullptr && child_used_gpu_->exchange(false)) {
    journal.notice(journal::NoticeKind::gap,
                   "a forked child process used the GPU, and was neither traced nor watched for "
                   "faults");
  } else if (child_ended && !journal.has_children()) {
    journal.notice(
        journal::NoticeKind::remark,
        "a child process ran and was not traced: it started no CUDA, is attached itself, "
        "or lacks this process's environment");
  }
}

}  // namespace gpuharness::capture

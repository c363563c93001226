#include <elf.h>
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <random>

#include "harness/capture/child_processes.hpp"
#include "harness/capture/device_launches.hpp"
#include "harness/intercept/kernel_info.hpp"
#include "support.hpp"
#include "tool/analysis/capture_state.hpp"

namespace gpuharness::capture {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;
using testing_support::RecordingProcess;
using testing_support::stream;

template <class T>
std::string bytes_of(const std::vector<T>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)};
}

/// A cubin with only a call graph. Symbols count from 1, and those named "k_..." are kernels.
std::string cubin_with(const os::Strings& symbols, const std::vector<std::int32_t>& call_graph) {
  std::string names = std::string(1, '\0') + ".nv.callgraph" + '\0';
  std::vector<Elf64_Sym> table(1);
  for (const auto& symbol : symbols) {
    table.push_back({.st_name = static_cast<Elf64_Word>(names.size()),
                     .st_other = static_cast<unsigned char>(symbol.starts_with("k_") ? 0x10 : 0)});
    names += symbol + '\0';
  }
  std::string content;
  std::vector<Elf64_Shdr> sections(1);
  for (const std::string& section : {names, bytes_of(table), bytes_of(call_graph)}) {
    const auto index = static_cast<Elf64_Word>(sections.size());
    sections.push_back({.sh_name = index == 3 ? 1U : 0U,
                        .sh_offset = sizeof(Elf64_Ehdr) + content.size(),
                        .sh_size = section.size(),
                        .sh_link = index - 1});
    content += section;
  }
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3},
                          .e_shoff = sizeof header + content.size(),
                          .e_shnum = 4,
                          .e_shstrndx = 1};
  return bytes_of(std::vector{header}) + content + bytes_of(sections);
}

std::string cubin_with_parents() {
  return cubin_with(
      {"k_parent", "helper", "__cudaCDP2LaunchDeviceV2", "k_child", "k_tail", "cudaGraphLaunch",
       "k_prints", "vprintf", "k_indirect"},
      {0, -1, 1, 2, 2, 2, 2, 3, 5, 6, 7, 8, 0, -2, 2, 1, 4, 1, 0, -3, 9, 1, 0, -4, 2, 4});
}

TEST(DeviceLaunches, AreFollowedThroughHelpersAndPointersToTheirKernels) {
  const std::string cubin = cubin_with_parents();
  EXPECT_THAT(kernels_that_launch(cubin), UnorderedElementsAre("k_parent", "k_tail", "k_indirect"));
}

TEST(DeviceLaunches, ADamagedCubinIsNeverReadOutOfBounds) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string cubin = cubin_with_parents();
    for (int i = 0; i < 4; ++i) cubin[random() % cubin.size()] = static_cast<char>(random());
    if (round % 4 == 0) cubin.resize(random() % cubin.size());
    for (const auto name : kernels_that_launch(cubin)) {
      EXPECT_TRUE(name.empty() ||
                  (name.data() >= cubin.data() && name.end() <= cubin.data() + cubin.size()));
    }
  }
}

analysis::CaptureState state_of_first_scope(const RecordingProcess& process) {
  const auto content = process.read();
  return analysis::capture_state(content.scopes.at(0), content.names, settings::Detail::launches);
}

TEST(DeviceLaunches, MakeACaptureIncompleteOnlyIfTheirKernelRan) {
  const RecordingProcess process;
  journal::Writer& journal = process.state.journal;
  journal.append(journal::ParentKernel{journal.intern("_Z6parentv")});
  journal.append(journal::Launch{.number = 1, .name = journal.intern("_Z5plainv")});
  EXPECT_TRUE(state_of_first_scope(process).complete);
  journal.append(journal::Launch{.number = 2, .name = journal.intern("_Z6parentv")});
  EXPECT_THAT(state_of_first_scope(process).reason, HasSubstr("parent() can launch work"));
}

analysis::CaptureState state_after_child(bool uses_gpu) {
  const RecordingProcess process;
  ChildProcesses children;
  children.record(process.state.journal);
  const pid_t child = fork();
  if (child == 0) {
    if (uses_gpu) children.note_use_of_gpu_in_child();
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  children.record(process.state.journal);
  return state_of_first_scope(process);
}

TEST(ChildProcesses, AreAGapIfSeenToUseTheGpuAndOtherwiseANote) {
  EXPECT_THAT(state_after_child(true).reason, HasSubstr("a forked child process used the GPU"));
  const auto state = state_after_child(false);
  EXPECT_TRUE(state.complete);
  EXPECT_THAT(state.notes, testing::Contains(HasSubstr("a child process ran")));
}

TEST(StreamCaptures, EndWithAFailedEndOrWithTheirStreamOrContext) {
  intercept::StreamCaptures captures;
  for (const int number : {1, 2, 2, 3}) captures.began(stream(number));
  captures.stream_ended(stream(2));
  captures.stream_ended(stream(3));
  EXPECT_TRUE(captures.maybe_active());
  captures.context_ended(nullptr);
  EXPECT_FALSE(captures.maybe_active());
  captures.began(CU_STREAM_PER_THREAD);
  captures.may_have_ended(CU_STREAM_PER_THREAD);
  EXPECT_FALSE(captures.maybe_active());
}

TEST(Faults, IncludeEveryErrorThatCudaDocumentsAsSticky) {
  for (const int code : {214, 220, 226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911})
    EXPECT_TRUE(intercept::is_fault(code)) << code;
  for (const int code : {0, 1, 2, 209, 600, 701, 709, 720, 900, 901})
    EXPECT_FALSE(intercept::is_fault(code)) << code;
}

/// Three tests, of which the first leaves work running and the last sees a fault.
testing_support::JournalContent fault_after_work_left_running(bool work_finishes_first) {
  const RecordingProcess process;
  journal::Writer& journal = process.state.journal;
  const auto begin_test = [&](const char* name) {
    journal.append(
        journal::ScopeBegin{.name = journal.intern(name), .kind = journal::ScopeKind::test});
    journal.append(journal::Launch{.number = 1, .name = journal.intern(name)});
  };
  begin_test("First");
  process.state.faults.note_work_left_running();
  journal.next_scope();
  begin_test("Second");
  process.state.faults.note_work_left_running();
  journal.next_scope();
  begin_test("Third");
  if (work_finishes_first) process.state.faults.note_device_idle();
  journal.append(journal::Failure{});
  process.state.faults.check(CUDA_ERROR_ILLEGAL_ADDRESS);
  return process.read();
}

TEST(WorkLeftRunning, KeepsItsFaultFromTheCaseThatNoticesIt) {
  const auto content = fault_after_work_left_running(false);
  const journal::Scope& scope = content.scopes.at(2);
  EXPECT_FALSE(scope.is_case());
  EXPECT_EQ(content.names.text(scope.begin.value().name),
            "(work that First left running, during Third)");
  EXPECT_EQ(content.names.text(scope.last_launches.at(0).name), "First");
  EXPECT_TRUE(scope.fault && scope.failures.empty());
}

TEST(WorkLeftRunning, ExcusesNothingOnceItHasFinished) {
  EXPECT_TRUE(fault_after_work_left_running(true).scopes.at(2).is_case());
}

}  // namespace
}  // namespace gpuharness::capture

#pragma once

namespace gpuharness::shake {

/// The kernels of KernelPoison. They are PTX, which the CUDA driver compiles for whichever GPU it
/// has. The first fills its block's shared memory with 0xff bytes, and the second global memory.
constexpr const char* poison_ptx = R"(.version 6.0
.target sm_50
.address_size 64

.extern .shared .align 4 .b8 everything[];

.visible .entry gpuharness_own_poison_shared(.param .u32 p_bytes) {
  .reg .pred %done;
  .reg .u32 %at, %end, %step, %thread;
  ld.param.u32 %end, [p_bytes];
  mov.u32 %at, everything;
  add.u32 %end, %end, %at;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %at, %thread, 4, %at;
  mov.u32 %step, %ntid.x;
next_word:
  setp.ge.u32 %done, %at, %end;
  @%done ret;
  st.volatile.shared.u32 [%at], 0xffffffff;
  mad.lo.u32 %at, %step, 4, %at;
  bra next_word;
}

.visible .entry gpuharness_own_poison_global(.param .u64 p_start, .param .u64 p_bytes) {
  .reg .pred %done;
  .reg .u32 %first, %threads, %thread, %grid;
  .reg .u64 %at, %end, %step;
  ld.param.u64 %at, [p_start];
  ld.param.u64 %end, [p_bytes];
  add.u64 %end, %end, %at;
  mov.u32 %first, %ctaid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %thread, %tid.x;
  mov.u32 %grid, %nctaid.x;
  mad.lo.u32 %first, %first, %threads, %thread;
  mad.wide.u32 %at, %first, 1, %at;
  mul.wide.u32 %step, %grid, %threads;
next_byte:
  setp.ge.u64 %done, %at, %end;
  @%done ret;
  st.global.u8 [%at], 0xff;
  add.u64 %at, %at, %step;
  bra next_byte;
}
)";

}  // namespace gpuharness::shake

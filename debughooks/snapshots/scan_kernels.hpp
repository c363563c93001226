#pragma once

namespace gpuharness::debughooks {

/// The kernels of DeviceImages. They are PTX, which the CUDA driver compiles for whichever GPU it
/// has, so building gpuharness needs no nvcc. Both walk their input in a grid-stride loop, and
/// expect `result` to be zeroed.
///
/// `compare` sets result[0] if the images differ, and adds the terms of
/// address_independent_digest() to result[1] to result[32], one for each lane of a warp. `blocks`
/// is a sorted table with the start, the end and the pointer_shift() of each allocation.
///
/// `find_new` does the work of find_new_bits(). It leaves the complement of the first offset in
/// result[0], and the last offset in result[1].
constexpr const char* scan_kernels_ptx = R"(.version 6.0
.target sm_50
.address_size 64

.visible .entry compare(.param .u64 p_before, .param .u64 p_after, .param .u64 p_words,
                        .param .u64 p_last_word_mask, .param .u64 p_blocks,
                        .param .u64 p_block_count, .param .u64 p_result) {
  .reg .pred %p;
  .reg .u32 %block, %threads, %thread, %grid, %lane;
  .reg .b64 %before, %after, %words, %mask, %blocks, %count, %result, %i, %step, %position;
  .reg .b64 %old, %word, %difference, %sum, %low, %high, %middle, %at, %t;
  ld.param.u64 %before, [p_before];
  ld.param.u64 %after, [p_after];
  ld.param.u64 %words, [p_words];
  ld.param.u64 %mask, [p_last_word_mask];
  ld.param.u64 %blocks, [p_blocks];
  ld.param.u64 %count, [p_block_count];
  ld.param.u64 %result, [p_result];
  mov.u32 %block, %ctaid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %thread, %tid.x;
  mov.u32 %grid, %nctaid.x;
  mad.lo.u32 %thread, %block, %threads, %thread;
  cvt.u64.u32 %i, %thread;
  mul.wide.u32 %step, %grid, %threads;
  mov.u64 %difference, 0;
  mov.u64 %sum, 0;
next_word:
  setp.ge.u64 %p, %i, %words;
  @%p bra report;
  mad.lo.u64 %at, %i, 8, %before;
  ld.global.u64 %old, [%at];
  mad.lo.u64 %at, %i, 8, %after;
  ld.global.u64 %word, [%at];
  add.u64 %position, %i, 1;
  setp.eq.u64 %p, %position, %words;
  @%p and.b64 %old, %old, %mask;
  @%p and.b64 %word, %word, %mask;
  xor.b64 %t, %old, %word;
  or.b64 %difference, %difference, %t;

  // Counts the blocks that start at or below the word, by bisection.
  mov.u64 %low, 0;
  mov.u64 %high, %count;
bisect:
  setp.ge.u64 %p, %low, %high;
  @%p bra shift_pointer;
  add.u64 %middle, %low, %high;
  shr.u64 %middle, %middle, 1;
  mad.lo.u64 %at, %middle, 24, %blocks;
  ld.global.u64 %t, [%at];
  setp.le.u64 %p, %t, %word;
  @%p add.u64 %low, %middle, 1;
  @!%p mov.u64 %high, %middle;
  bra bisect;
shift_pointer:
  setp.eq.u64 %p, %low, 0;
  @%p bra hash;
  sub.u64 %low, %low, 1;
  mad.lo.u64 %at, %low, 24, %blocks;
  ld.global.u64 %t, [%at+8];
  setp.ge.u64 %p, %word, %t;
  @%p bra hash;
  ld.global.u64 %t, [%at+16];
  add.u64 %word, %word, %t;
hash:
  mad.lo.u64 %word, %position, 0x9e3779b97f4a7c15, %word;
  shr.u64 %t, %word, 32;
  xor.b64 %word, %word, %t;
  mul.lo.u64 %word, %word, 0x9e3779b97f4a7c15;
  shr.u64 %t, %word, 29;
  xor.b64 %word, %word, %t;
  mul.lo.u64 %word, %word, 0x9e3779b97f4a7c15;
  shr.u64 %t, %word, 32;
  xor.b64 %word, %word, %t;
  add.u64 %sum, %sum, %word;
  add.u64 %i, %i, %step;
  bra next_word;
report:
  setp.ne.u64 %p, %difference, 0;
  @%p st.global.u64 [%result], 1;
  and.b32 %lane, %thread, 31;
  mad.wide.u32 %at, %lane, 8, %result;
  red.global.add.u64 [%at+8], %sum;
  ret;
}

.visible .entry find_new(.param .u64 p_before, .param .u64 p_after, .param .u64 p_numbers,
                         .param .u64 p_run_offset, .param .u64 p_run_count, .param .u64 p_width,
                         .param .u64 p_stride, .param .u64 p_mask, .param .u64 p_low,
                         .param .u64 p_high, .param .u64 p_result) {
  .reg .pred %p, %is2, %is4, %is8;
  .reg .u32 %block, %threads, %thread, %grid;
  .reg .b64 %before, %after, %numbers, %run_offset, %run_count, %width, %stride, %mask, %low;
  .reg .b64 %high, %result, %i, %step, %element, %offset, %at, %old, %bits, %first, %last, %t;
  ld.param.u64 %before, [p_before];
  ld.param.u64 %after, [p_after];
  ld.param.u64 %numbers, [p_numbers];
  ld.param.u64 %run_offset, [p_run_offset];
  ld.param.u64 %run_count, [p_run_count];
  ld.param.u64 %width, [p_width];
  ld.param.u64 %stride, [p_stride];
  ld.param.u64 %mask, [p_mask];
  ld.param.u64 %low, [p_low];
  ld.param.u64 %high, [p_high];
  ld.param.u64 %result, [p_result];
  mov.u32 %block, %ctaid.x;
  mov.u32 %threads, %ntid.x;
  mov.u32 %thread, %tid.x;
  mov.u32 %grid, %nctaid.x;
  mad.lo.u32 %thread, %block, %threads, %thread;
  cvt.u64.u32 %i, %thread;
  mul.wide.u32 %step, %grid, %threads;
  setp.eq.u64 %is2, %width, 2;
  setp.eq.u64 %is4, %width, 4;
  setp.eq.u64 %is8, %width, 8;
  mov.u64 %first, 0;
  mov.u64 %last, 0;
  mov.u64 %old, 0;
  mov.u64 %bits, 0;
next_number:
  setp.ge.u64 %p, %i, %numbers;
  @%p bra report;
  div.u64 %element, %i, %run_count;
  mul.lo.u64 %t, %element, %run_count;
  sub.u64 %t, %i, %t;
  mad.lo.u64 %offset, %element, %stride, %run_offset;
  mad.lo.u64 %offset, %t, %width, %offset;
  add.u64 %at, %before, %offset;
  @%is2 ld.global.u16 %old, [%at];
  @%is4 ld.global.u32 %old, [%at];
  @%is8 ld.global.u64 %old, [%at];
  add.u64 %at, %after, %offset;
  @%is2 ld.global.u16 %bits, [%at];
  @%is4 ld.global.u32 %bits, [%at];
  @%is8 ld.global.u64 %bits, [%at];
  and.b64 %t, %bits, %mask;
  setp.ne.u64 %p, %bits, %old;
  setp.ge.and.u64 %p, %t, %low, %p;
  setp.le.and.u64 %p, %t, %high, %p;
  not.b64 %t, %offset;
  @%p max.u64 %first, %first, %t;
  @%p mov.u64 %last, %offset;
  add.u64 %i, %i, %step;
  bra next_number;
report:
  setp.ne.u64 %p, %first, 0;
  @%p red.global.max.u64 [%result], %first;
  @%p red.global.max.u64 [%result+8], %last;
  ret;
}
)";

}  // namespace gpuharness::debughooks

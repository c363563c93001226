// The device functions that the Sanitizer API calls from patched kernels. The build compiles them
// for every major architecture, and sanitizer_patcher.cpp embeds the result.
#include "access_patch.cuh"
#include "store_patch.cuh"
#include "warp_patch.cuh"

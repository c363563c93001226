#pragma once

#include <cuda.h>

#include <cstdint>
#include <set>

/// The live contexts and streams. No lock is held during a driver call.
namespace gpuharness::capture::contexts {

void add(CUcontext context);
/// Adds the calling thread's context, and tells settle() that there is something to wait for.
/// Returns whether it has one.
bool note_current();
void remove(CUcontext context);
void add_stream(CUcontext context, CUstream stream);
void remove_stream(CUcontext context, CUstream stream);

/// The devices that synchronize_all() has met.
std::set<CUdevice> devices();

/// Changes whenever a handle dies, and so tells a thread to forget the ones it has cached.
std::uint32_t generation();

/// Blocks until all of them are idle, and returns a device fault if one has happened. While a graph
/// is being captured it waits stream by stream. It changes the calling thread's context.
CUresult synchronize_all();

}  // namespace gpuharness::capture::contexts

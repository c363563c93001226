// The types and the work of the kernels in view_cases.cpp. On a GPU each function runs as a kernel
// of one thread, and on the stand-in machine as it is.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define KERNEL __global__
#else
#define KERNEL __attribute__((noinline))
#endif

// NOLINTBEGIN(misc-definitions-in-headers): one source file includes this, and kernels cannot be
// inline.
enum class Rounding : short { down = -1, up = 1 };

struct Extent {
  unsigned size;
};

template <class T>
struct View : Extent {
  int* status;
  T* data;
};

struct Particle {
  int id;
  float position[3];
  double mass;
};

struct Options {
  Rounding rounding;
  bool is_checked;
  int shift : 5;
  float weights[2];
};

/// Divides by i - pole, which gives 0 / 0 at the pole if the input is zero there.
template <class T>
KERNEL void divide_view(View<T> view, T pole) {
  view.status[0] = -1;  // It would be a NaN if it were a float.
  for (unsigned i = 0; i < view.size; ++i) view.data[i] /= static_cast<T>(i) - pole;
}

KERNEL void divide_rows(View<View<float>> rows, float pole) {
  for (unsigned row = 0; row < rows.size; ++row) {
    for (unsigned i = 0; i < rows.data[row].size; ++i)
      rows.data[row].data[i] /= static_cast<float>(10 * row + i) - pole;
  }
}

KERNEL void move_particles(Particle* particles,  // A comment (with a comma, too).
                           int count, float pole) {
  for (int i = 0; i < count; ++i) {
    particles[i].id = -1;
    particles[i].position[1] /= static_cast<float>(i) - pole;
  }
}

KERNEL void fill_floats(float* out, int count, float value) {
  for (int i = 0; i < count; ++i) out[i] = value;
}

KERNEL void keep_least(const float* __restrict__ in, int count, float* least) {
  for (int i = 0; i < count; ++i) *least = in[i] < *least ? in[i] : *least;
}

KERNEL void scale_floats(const float* in, float* out, int count, float factor) {
  for (int i = 0; i < count; ++i) out[i] = in[i] * factor;
}

KERNEL void take_options(float* out, Options options, const void* /*unused*/) {
  *out = options.weights[0];
}
// NOLINTEND(misc-definitions-in-headers)

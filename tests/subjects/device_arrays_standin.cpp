#include "tests/subjects/device_arrays.cu"

#include "tests/subjects/device_arrays.cu"  // NOLINT(bugprone-suspicious-include)

#include "tests/subjects/two_builds.cu"  // NOLINT(bugprone-suspicious-include)

#include "tests/subjects/two_builds.cu"

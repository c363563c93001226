#include "common/debuginfo/device_lines.hpp"

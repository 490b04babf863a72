// Precompiled for every file: the standard headers that programs usually include, and the acl runtime.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tikicpulib.h"

template <class T, class = std::enable_if_t<std::is_same_v<T, half> || std::is_same_v<T, bfloat16_t>>>
std::ostream& operator<<(std::ostream& stream, T value)
{
    return stream << float(value);
}

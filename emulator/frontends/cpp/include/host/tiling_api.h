// What tiling code gets from tiling/tiling_api.h.
#pragma once
#include "host/graph.h"
#include "securec.h"
#include "host/matmul_tilers.h"
#include "host/library_tilers.h"

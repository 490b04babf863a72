// For a file whose assertions compile only as they do for the device, where they stand for nothing.
#pragma once
#undef ASSERT
#undef ASCENDC_ASSERT
#define ASSERT(...)
#define ASCENDC_ASSERT(...)

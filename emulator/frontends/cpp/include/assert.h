// In place of the system's: Ascend C's assert may have a format and values after its condition.
#include "emu/format.h"

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert EMU_ASSERT
#endif

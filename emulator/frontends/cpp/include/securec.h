// The bounds-checked copies that the vendor's host code uses.
#pragma once
#include <cerrno>
#include <cstdio>
#include <cstring>

using errno_t = int;
#define EOK 0

inline errno_t memcpy_s(void* target, size_t room, const void* source, size_t size)
{
    return size > room ? ERANGE : (std::memcpy(target, source, size), EOK);
}
inline errno_t memset_s(void* target, size_t room, int value, size_t size)
{
    return size > room ? ERANGE : (std::memset(target, value, size), EOK);
}

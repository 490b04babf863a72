// Tiling structs that are declared field by field. One layout serves the tiling function and the kernel.
#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>

#define EMU_TILING_METHODS(Name)                                               \
    size_t GetDataSize() const { return sizeof(Name); }                        \
    void SaveToBuffer(void* buffer, size_t capacity) const                     \
    {                                                                          \
        if (capacity >= sizeof(Name)) std::memcpy(buffer, this, sizeof(Name)); \
    }

#define BEGIN_TILING_DATA_DEF(Name) \
    struct alignas(8) Name {        \
        EMU_TILING_METHODS(Name)
#define END_TILING_DATA_DEF }
#define TILING_DATA_FIELD_DEF(Type, name)                                               \
    Type name = {};                                                                     \
    void set_##name(Type value) { this->name = value, emu::boundTiling.Changed(this); } \
    Type get_##name() const { return this->name; }
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                         \
    Type name[count] = {};                                                                   \
    void set_##name(const Type* values)                                                      \
    {                                                                                        \
        std::memmove(this->name, values, sizeof this->name), emu::boundTiling.Changed(this); \
    }                                                                                        \
    Type* get_##name() { return this->name; }
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;
#define REGISTER_TILING_DATA_CLASS(operatorName, Name)

#include "generated/types.h"
#include "generated/library_structs.h"
#include "generated/cube_tiling.h"
using AscendC::tiling::TCubeTiling;
namespace optiling {
using ::TCubeTiling;
}

// Tiling structs that are declared field by field. One layout serves the tiling function and the kernel.
#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace emu {
// A struct that SetDataPtr has given a buffer. Each change to it is saved there.
inline struct BoundTiling {
    void* buffer;
    const char* source;
    size_t size;
    void Changed(const void* part) const
    {
        if (uintptr_t(part) - uintptr_t(source) < size) std::memcpy(buffer, source, size);
    }
} boundTiling;
}  // namespace emu

#define EMU_TILING_METHODS(Name)                                                        \
    void SetDataPtr(void* buffer)                                                       \
    {                                                                                   \
        emu::boundTiling = {buffer, reinterpret_cast<const char*>(this), sizeof(Name)}; \
        emu::boundTiling.Changed(this);                                                 \
    }                                                                                   \
    size_t GetDataSize() const { return emu::boundTiling.Changed(this), sizeof(Name); } \
    void SaveToBuffer(void* buffer, size_t capacity) const                              \
    {                                                                                   \
        if (capacity >= sizeof(Name)) std::memcpy(buffer, this, sizeof(Name));          \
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

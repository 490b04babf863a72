// How an operator's kernel gets its tiling key and its tiling data.
#pragma once
#include "basic/system.h"

// A kernel that is launched from Python is compiled for one key, and has a macro of this name.
inline uint64_t TILING_KEY_VAR = 0;
#define ICPU_SET_TILING_KEY(key) (TILING_KEY_VAR = (key))
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define EMU_OR_KEY(first, ...) TILING_KEY_IS(first) __VA_OPT__(|| EMU_NEXT_KEY EMU_PARENS(__VA_ARGS__))
#define EMU_NEXT_KEY() EMU_OR_KEY
#define TILING_KEY_LIST(...) (EMU_EXPAND(EMU_OR_KEY(__VA_ARGS__)))
// instrument_ir.py lets this win over the default.
#define KERNEL_TASK_TYPE(key, type) EMU_ONCE(TILING_KEY_IS(key) ? emu_kernel_type(0x1000 + (type)) : void())

namespace emu {
// instrument_ir.py finds the layouts of tiling structs by this name.
template <class T> T ReadTiling(const void* address)
{
    T data;
    if constexpr (!std::is_empty_v<T>) Ask("pointers.read_tiling", {address, sizeof data}).CopyTo(&data);
    return data;
}
}  // namespace emu

inline void copy_data_align64(uint8_t* target, const uint8_t* source, int64_t size)
{
    __builtin_memcpy(target, source, size);
}

// The build defines EMU_TILING for a struct that the host declares, and for one that a key selects.
#define EMU_TILING EmuDefaultTiling
#define REGISTER_TILING_DEFAULT(Type) using EmuDefaultTiling = Type
#define REGISTER_TILING_FOR_TILINGKEY(expression, Type)
#define REGISTER_NONE_TILING
#define ENABLE_FEATURE_FOR_COMPILE(feature, value)
#define ENABLE_FEATURE_FOR_TILING(expression, value)
#define __tiling_data_ptr__
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(EMU_TILING, name, address)
#define GET_TILING_DATA_WITH_STRUCT(Type, name, address) Type name = emu::ReadTiling<Type>(address);
#define GET_TILING_DATA_MEMBER(Type, member, name, address)    \
    GET_TILING_DATA_WITH_STRUCT(Type, __whole_##name, address) \
    auto& name = __whole_##name.member;
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, address)   \
    GET_TILING_DATA_WITH_STRUCT(Type, __whole_##name, address) \
    Type* name = &__whole_##name;
#define COPY_TILING_WITH_STRUCT(Type, source, name)               \
    Type __whole_##name = *reinterpret_cast<const Type*>(source); \
    Type* name = &__whole_##name;
#define COPY_TILING_WITH_ARRAY(Type, count, source, name) auto* name = (Type(*)[count])(source);

namespace AscendC {
// The build of an operator puts these in place of GetUserWorkspace and SetSysWorkspace. As on the device, its kernel
// is given the user's part of the workspace, and the system's part has been set.
inline GM_ADDR GivenWorkspace(GM_ADDR workspace) { return workspace; }
inline void KeepSysWorkspace(GM_ADDR) {}
}  // namespace AscendC

// Tiling keys that stand for a kernel's template arguments. operators/template_keys.py does the coding.
#pragma once
#include "emu/bridge.h"
#include "generated/template_key_constants.h"

#define ASCENDC_TPL_INPUT(index) (ASCENDC_TPL_INPUT_BIAS + (index))
#define ASCENDC_TPL_OUTPUT(index) (ASCENDC_TPL_OUTPUT_BIAS + (index))

#ifdef ASCENDC_TPL_KERNEL
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else
namespace emu {
using KeyValues = std::initializer_list<uint64_t>;

struct KeyField {
    const char *kind, *name;
    int bits;
    KeyValues values;
    static void WriteFields(const void* source, int64_t)
    {
        auto& it = *static_cast<const KeyField*>(source);
        Arg::WriteStruct("operator.key_field", "kind,name,bits,values",
                         {it.kind, it.name, it.bits, List(it.values.begin(), it.values.size())});
    }
};
using KeyFields = std::initializer_list<KeyField>;

inline bool DeclareKey(const char* type, KeyFields fields)
{
    return Call("operator.declare_key", {type, List(fields.begin(), fields.size())}), true;
}
inline bool SelectKeys(const char* type, std::initializer_list<KeyFields> selections)
{
    for (KeyFields fields : selections) Call("operator.select_keys", {type, List(fields.begin(), fields.size())});
    return true;
}
inline uint64_t EncodeKey(const char* type, KeyValues values)
{
    return Ask("operator.encode_key", {type, List(values.begin(), values.size())}).Int();
}
}  // namespace emu

constexpr uint64_t INVALID_TILING_KEY = ~0ull;
#define ASCENDC_TPL_ARGS_DECL(type, ...)       \
    static constexpr auto emuKeyOwner = #type; \
    static const bool emuKeyDeclared = emu::DeclareKey(#type, {__VA_ARGS__})
#define ASCENDC_TPL_SEL(...) static const bool emuKeysSelected = emu::SelectKeys(emuKeyOwner, {__VA_ARGS__})
#define ASCENDC_TPL_ARGS_SEL(...) {__VA_ARGS__}
#define GET_TPL_TILING_KEY(...) emu::EncodeKey(emuKeyOwner, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
    {                                          \
        "uint", #name, bits, { __VA_ARGS__ }   \
    }
#define ASCENDC_TPL_BOOL_DECL(name, ...)    \
    {                                       \
        "number", #name, 1, { __VA_ARGS__ } \
    }
#define ASCENDC_TPL_DTYPE_DECL(name, ...)   \
    {                                       \
        "number", #name, 8, { __VA_ARGS__ } \
    }
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) \
    {                                        \
        "type", #name, 8, { __VA_ARGS__ }    \
    }
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) \
    {                                           \
        "cores", #name, 8, { __VA_ARGS__ }      \
    }
#define ASCENDC_TPL_UINT_SEL(name, ...)   \
    {                                     \
        "uint", #name, 0, { __VA_ARGS__ } \
    }
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) \
    {                                    \
        "cores", "", 0, { __VA_ARGS__ }  \
    }
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) \
    {                                      \
        "number", "", 0, {}                \
    }
#define ASCENDC_TPL_TILING_STRUCT_SEL(Type) \
    {                                       \
        "struct", #Type, 0, {}              \
    }
#endif

// How a header hands a call to the emulator, which is Python in another process.
#pragma once
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

using half = _Float16;
using bfloat16_t = __bf16;

namespace emu {
// Two of these share a byte.
struct int4b_t {
    int8_t value;
    int4b_t() = default;
    constexpr int4b_t(int number) : value(static_cast<int8_t>(number)) {}
    constexpr operator int() const { return value; }
};

// An element type, as an argument: Type<half>{} arrives as asc.float16. The generated header defines each.
template <class T> struct Type;
template <class T> struct Type<const T> : Type<T> {};
template <class T> struct Type<volatile T> : Type<T> {};
template <class T> constexpr int64_t BITS = 8 * sizeof(T);
template <> inline constexpr int64_t BITS<int4b_t> = 4;

// Keeps a parameter out of template deduction.
template <class T> using Same = typename std::enable_if<true, T>::type;

// Stands for a Python object of the running core, such as a queue. Its handle is 0 until there is one.
struct Object {
    int64_t handle = 0;
};

// The handle's low byte is the code of the element type.
struct Tensor {
    int64_t handle = 0;
    int64_t offset = 0;  // In bytes.
};

template <class Derived, class T> struct TypedTensor;

// One argument of a call. It may point at what it was made from, so it must not outlive the statement.
struct Arg {
    using Writer = void (*)(const void*, int64_t);
    const char* keyword = nullptr;
    const char* text = nullptr;  // Python source, with a placeholder for each word.
    int words = 0;
    int64_t word[2] = {};
    const void* data = nullptr;
    Writer write = nullptr;  // For an argument with parts: gets `data` and `word[0]`.

    Arg(std::nullptr_t);
    Arg(bool);
    Arg(int);
    Arg(unsigned);
    Arg(long);
    Arg(unsigned long);
    Arg(long long);
    Arg(unsigned long long);
    Arg(int4b_t number) : Arg(int(number)) {}
    Arg(half);
    Arg(bfloat16_t);
    Arg(float);
    Arg(double);
    Arg(const char*);
    Arg(const volatile void*);  // Arrives as a plain number.
    Arg(const Object&);
    Arg(const Tensor&, int code = 0);
    // The static type wins over the handle's, as programs also cast a reference to a tensor.
    template <class Derived, class T> Arg(const TypedTensor<Derived, T>& tensor) : Arg(tensor, Type<T>::CODE) {}
    Arg(const char* enumName, int64_t value);
    Arg(Writer writer, const void* source, int64_t count);
    template <class T> Arg(Type<T>) : text(Type<T>::NAME) {}
    template <class E, class = decltype(PythonName(E{}))> Arg(E member) : Arg(PythonName(E{}), int64_t(member)) {}
    template <class P, class = decltype(&P::WriteFields), class = void>
    Arg(const P& params) : Arg(P::WriteFields, &params, 0)
    {
    }
    template <class T, size_t N, class = std::enable_if_t<!std::is_same_v<T, char>>>
    Arg(const T (&items)[N]) : Arg(WriteList<T>, items, N)
    {
    }

    template <class T> static void WriteList(const void* items, int64_t count)
    {
        WriteText("[");
        for (int64_t i = 0; i < count; ++i) Write(static_cast<const T*>(items)[i]);
        WriteText("],");
    }
    static void WriteText(const char* text);
    static void Write(const Arg& arg);
    static void WriteStruct(const char* type, const char* fields, std::initializer_list<Arg> values);
};
using Args = std::initializer_list<Arg>;

// A pointer into GM, which arrives as a GlobalAddress.
Arg Address(const volatile void* pointer, int code);
template <class T> Arg Address(T* pointer) { return Address(pointer, Type<T>::CODE); }
Arg Named(const char* keyword, Arg value);
Arg Bytes(const void* data, size_t size);
template <class T> Arg List(const T* items, int64_t count) { return Arg(Arg::WriteList<T>, items, count); }

// What Python returned: a number, a sequence of numbers, or bytes. It is valid until the next call.
struct Reply {
    const uint8_t* data;
    size_t size;
    int64_t Int(size_t index = 0) const;
    double Float(size_t index = 0) const;
    void CopyTo(void* target) const;
    template <class T> T As(size_t index = 0) const
    {
        if constexpr (std::is_pointer_v<T>) {
            return reinterpret_cast<T>(Int(index));
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, int4b_t>) {
            return static_cast<T>(Int(index));
        } else {
            return static_cast<T>(Float(index));
        }
    }
};

// `name` is a Python function or class, as calls.py finds it, or ".method" of the first argument.
void Call(const char* name, Args args = {});
// Waits for the result, which costs far more than the two others.
Reply Ask(const char* name, Args args = {});
// The result stays in Python, and this gives its handle. For a tensor, `code` is that of its element type.
int64_t Make(const char* name, Args args = {}, int code = 0);
// Tells the debugger what an array holds, which a GM_ADDR does not say.
void DeclareType(const volatile void* address, int code);
[[noreturn]] void Unsupported(const char* name);

constexpr int HANDLE_BITS = 40;

// The running core.
struct CoreInfo {
    int64_t block, blocks, group, subBlock, subBlocks, isCube;
    int64_t firstHandle;  // Those of other cores differ above HANDLE_BITS.
};
extern CoreInfo core;
extern bool onCore;

template <class T, class U> constexpr void Assign(T& field, const U& value) { field = value; }
template <class T, size_t N> constexpr void Assign(T (&field)[N], const T* values)
{
    for (size_t i = 0; i < N; ++i) field[i] = values[i];
}
}  // namespace emu

// clang-format off
#define EMU_EXPAND(...) EMU_EXPAND2(EMU_EXPAND2(EMU_EXPAND2(EMU_EXPAND2(EMU_EXPAND2(__VA_ARGS__)))))
#define EMU_EXPAND2(...) EMU_EXPAND3(EMU_EXPAND3(EMU_EXPAND3(EMU_EXPAND3(EMU_EXPAND3(__VA_ARGS__)))))
#define EMU_EXPAND3(...) __VA_ARGS__
#define EMU_JOIN(a, b) EMU_JOIN2(a, b)
#define EMU_JOIN2(a, b) a##b
#define EMU_PARENS ()
#define EMU_NEXT() EMU_STEP
#define EMU_STEP(macro, first, ...) macro(first) __VA_OPT__(, EMU_NEXT EMU_PARENS(macro, __VA_ARGS__))
#define EMU_EACH(macro, ...) EMU_EXPAND(EMU_STEP(macro, __VA_ARGS__))
#define EMU_PARAMETER(field) const decltype(field) field##Value
#define EMU_ASSIGN(field) emu::Assign(field, field##Value)
#define EMU_MEMBER(field) self->field
// clang-format on

// In a params struct: a constructor that takes these fields, in this order.
#define EMU_CONSTRUCTOR(Name, ...) \
    constexpr Name(EMU_EACH(EMU_PARAMETER, __VA_ARGS__)) { EMU_EACH(EMU_ASSIGN, __VA_ARGS__); }
// In a params struct: it arrives as the Python class of its name, with these fields as keywords.
#define EMU_FIELDS(Name, ...)                                                            \
    Name() = default;                                                                    \
    static void WriteFields(const void* source, int64_t)                                 \
    {                                                                                    \
        auto* self = static_cast<const Name*>(source);                                   \
        emu::Arg::WriteStruct(#Name, #__VA_ARGS__, {EMU_EACH(EMU_MEMBER, __VA_ARGS__)}); \
    }
#define EMU_PARAMS(Name, ...) EMU_CONSTRUCTOR(Name, __VA_ARGS__) EMU_FIELDS(Name, __VA_ARGS__)

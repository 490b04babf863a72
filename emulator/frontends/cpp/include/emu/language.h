// What the vendor's compiler has built in: qualifiers, kernel kinds and launches. Every file gets this.
#pragma once
#include "emu/bridge.h"

#define __NPU_ARCH__ 2201
#define __CCE_AICORE__ 220
#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __host__
#define __BLOCK_LOCAL__
#define __forceinline__ inline
#define __kfc_workspace__
#define __schedmode__(mode)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define PRELOAD(length)
// instrument_ir.py reads these marks.
#define __aicore__ __attribute__((annotate("device")))
#define __global__ __attribute__((annotate("kernel")))
#define __vector__ __attribute__((annotate("type", KERNEL_TYPE_AIV_ONLY + 0)))
#define __cube__ __attribute__((annotate("type", KERNEL_TYPE_AIC_ONLY + 0)))
#define __mix__(cubes, vectors) __attribute__((annotate("type", 0x100 + 16 * (cubes) + (vectors))))
#define EMU_KERNEL_WITH(type) __attribute__((annotate("kernel"), annotate("type", type + 0)))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define GM_ADDR uint8_t*
using float16_t = half;
using float32_t = float;

// The hexadecimal digits say whether it is mixed, and count a block's cube cores and vector cores.
enum KernelMetaType {
    // These are for other chips. Here the kernel gets the cores that its calls need.
    KERNEL_TYPE_AICORE = 0,
    KERNEL_TYPE_VECTORCORE = 0,
    KERNEL_TYPE_MIX_AICORE = 0,
    KERNEL_TYPE_MIX_VECTOR_CORE = 0,
    KERNEL_TYPE_AIV_ONLY = 0x01,
    KERNEL_TYPE_MIX_AIV_1_0 = 0x101,
    KERNEL_TYPE_AIC_ONLY = 0x10,
    KERNEL_TYPE_MIX_AIC_1_0 = 0x110,
    KERNEL_TYPE_MIX_AIC_1_1 = 0x111,
    KERNEL_TYPE_MIX_AIC_1_2 = 0x112,
};
extern "C" void emu_kernel_type(int type) noexcept;
// It is a declaration, since it may also stand outside the kernel.
#define EMU_ONCE(expression) [[maybe_unused]] const int EMU_JOIN(__emu, __COUNTER__) = (expression, 0)
#define KERNEL_TASK_TYPE_DEFAULT(type) EMU_ONCE(emu_kernel_type(type))

template <class T> constexpr T convert_from_bytes(const uint8_t* bytes)
{
    struct {
        uint8_t bytes[sizeof(T)];
    } copy{};
    for (size_t i = 0; i < sizeof(T); ++i) copy.bytes[i] = bytes[i];
    return __builtin_bit_cast(T, copy);
}

extern int64_t block_idx, block_num;

namespace emu {
// Runs `body` on each core of the kernel that it calls.
void Launch(int64_t blocks, const void* stream, void (*body)(void*), void* context);

// kernel<<<blocks, unused, stream>>>(args) becomes Launcher(blocks, unused, stream).Of(a lambda that calls it)(args).
struct Launcher {
    int64_t blocks;
    const void* stream = nullptr;
    Launcher(int64_t count) : blocks(count) {}
    template <class T> Launcher(int64_t count, T, const void* on = nullptr) : blocks(count), stream(on) {}

    // The arguments are evaluated once, and each core gets a copy.
    template <class Kernel, class... A> void Run(const Kernel& kernel, A&... args) const
    {
        auto body = [&] { kernel(args...); };
        Launch(blocks, stream, [](void* it) { (*static_cast<decltype(body)*>(it))(); }, &body);
    }

    template <class Kernel, class Signature = void> struct Bound {
        const Launcher& launcher;
        Kernel kernel;
        template <class... A> auto operator()(A... args) const -> decltype(kernel(args...))
        {
            launcher.Run(kernel, args...);
        }
    };
    // CANN's build gives the host a launch that takes `void*` for each pointer, so any pointer fits.
    template <class P> struct AnyPointer {
        P pointer;
        AnyPointer(const void* given) : pointer(static_cast<P>(const_cast<void*>(given))) {}
        operator P() const { return pointer; }
    };
    template <class P>
    using Given = std::conditional_t<std::is_convertible_v<P, const void*> && std::is_pointer_v<P>, AnyPointer<P>, P>;
    // Where the parameters are known without the arguments, those may also be NULL or in braces.
    template <class Kernel, class... P> struct Bound<Kernel, void (*)(P...)> : Bound<Kernel> {
        using Bound<Kernel>::operator();
        void operator()(Given<P>... args) const { this->launcher.Run(this->kernel, args...); }
    };
    struct SignatureOf {
        template <class... P> auto operator()(void (*)(P...)) const -> void (*)(P...);
    };
    template <class Kernel, class Ask> auto Of(Kernel kernel, Ask) const
    {
        if constexpr (std::is_invocable_v<Ask, SignatureOf>) {
            return Bound<Kernel, std::invoke_result_t<Ask, SignatureOf>>{{*this, kernel}};
        } else {
            return Bound<Kernel>{*this, kernel};
        }
    }
};

// An argument for a kernel whose signature the caller does not know. A struct is given by its address.
struct Value {
    int64_t whole = 0;
    double real = 0;
    Value() = default;
    template <class T> Value(const T& value)
    {
        if constexpr (std::is_pointer_v<T>) {
            whole = reinterpret_cast<int64_t>(value);
        } else if constexpr (std::is_class_v<T>) {
            whole = reinterpret_cast<int64_t>(&value);
        } else if constexpr (!std::is_null_pointer_v<T>) {
            whole = static_cast<int64_t>(value), real = static_cast<double>(value);
        }
    }
    template <class T> T As() const
    {
        if constexpr (std::is_pointer_v<T>) {
            return reinterpret_cast<T>(whole);
        } else if constexpr (std::is_class_v<T>) {
            return *reinterpret_cast<const T*>(whole);
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            return static_cast<T>(whole);
        } else {
            return static_cast<T>(real);
        }
    }
};

// A macro may define a kernel, or not. The build declares `int name(Absent)`, so that the name is known either way.
struct Absent {};

// Makes a kernel launchable by its name, for ACLRT_LAUNCH_KERNEL and for Python.
struct Export {
    using Invoker = void (*)(void (*)(), const Value*);
    template <class... P> Export(const char* name, void (*kernel)(P...))
    {
        Add(name, sizeof...(P), reinterpret_cast<void (*)()>(kernel), [](void (*erased)(), const Value* next) {
            struct InOrder {  // Braces evaluate from left to right.
                InOrder(void (*typed)(P...), std::decay_t<P>... args) { typed(args...); }
            } call{reinterpret_cast<void (*)(P...)>(erased), next++->As<std::decay_t<P>>()...};
            (void)next;
        });
    }
    Export(const void*, int (*)(Absent)) {}  // The name's conversion makes this the worse match.
    static void Add(const char* name, size_t parameters, void (*kernel)(), Invoker invoker);
};
void LaunchByName(const char* name, int64_t blocks, const void* stream, const Value* values, size_t count);

struct NamedKernel {
    const char* name;
    template <class... A> uint32_t operator()(int64_t blocks, const void* stream, const A&... args) const
    {
        const Value values[] = {args..., {}};
        LaunchByName(name, blocks, stream, values, sizeof...(A));
        return 0;
    }
};
}  // namespace emu

#define EMU_KERNEL(...)                                                                                        \
    Of([&](auto&... emuArguments) -> decltype(__VA_ARGS__(emuArguments...)) { __VA_ARGS__(emuArguments...); }, \
       [&](auto emuAsk) -> decltype(emuAsk(__VA_ARGS__)) { return nullptr; })
#define ACLRT_LAUNCH_KERNEL(kernel) (emu::NamedKernel{#kernel})

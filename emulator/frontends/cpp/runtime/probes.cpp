// What the probes that instrument_ir.py puts into device code call.
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include "emu/format.h"
#include "runtime.h"

using namespace emu;

namespace {
// How a probe's address leads to a variable's bytes.
enum Access : int32_t { DIRECT, REFERENCE, POINTER };

alignas(64) char scratch[256];  // Stands in for device memory during one load or store.

bool Emulated(const void* address) { return fiber && (OnDevice(address) || uintptr_t(address) < ON_CHIP_END); }

// Adds a variable's bytes to the batch, after the pointer if there is one. Returns where they were found.
const char* PutVariable(const char* address, size_t size, int32_t access)
{
    if (access != DIRECT) {
        address = *reinterpret_cast<const char* const*>(address);
        const bool onStack = fiber && uintptr_t(address - fiber->stack) <= STACK_BYTES - size;
        const bool shown = onStack || (fiber && access == REFERENCE && !Emulated(address));
        Put({shown ? -1 : int64_t(address)});
        if (!shown) address = nullptr;
    }
    PutWords(address, size);
    return address;
}

void Watch(int32_t note, const char* address, size_t size, int32_t access)
{
    auto& variables = fiber->variables;
    auto found = std::find_if(variables.begin() + fiber->frames.back().firstVariable, variables.end(),
                              [&](const Variable& variable) { return variable.note == note; });
    Variable& variable = found == variables.end() ? variables.emplace_back() : *found;
    variable.note = note, variable.address = address, variable.indirect = access != DIRECT;
    variable.logged.assign(address ? address : "", address ? size : 0);
}

void Enter(int32_t note, int32_t count, va_list parameters)
{
    if (fiber) fiber->frames.push_back({fiber->variables.size(), emu_site});
    if (fiber && !settings.logs) return;
    Put({-note, emu_site});
    for (int32_t i = 0; i < count; ++i) {
        const int32_t assigned = va_arg(parameters, int32_t);
        const char* address = va_arg(parameters, const char*);
        const int32_t size = va_arg(parameters, int32_t), access = va_arg(parameters, int32_t);
        address = PutVariable(address, size, access);
        if (fiber) Watch(assigned, address, size, access);
    }
}

void Undefined(const char* what, Args args)
{
    if (fiber) Call(what, args);
}

// The layout of what clang's sanitizer checks pass.
struct SanitizerType {
    uint16_t kind, info;
    char name[1];
};
struct SanitizerData {
    const char* file;
    uint32_t line, column;
    const SanitizerType *type, *secondType;
};

Arg Operand(const SanitizerType* type, uintptr_t value)
{
    const unsigned bits = 1u << (type->info >> 1);
    if (type->kind != 0 || bits > 64) return nullptr;
    return type->info & 1 ? Arg(int64_t(value << (64 - bits)) >> (64 - bits)) : Arg(value);
}

void Overflow(const char* sign, const SanitizerData* data, uintptr_t left, uintptr_t right)
{
    Undefined("undefined.overflow", {data->type->name, Operand(data->type, left), sign, Operand(data->type, right)});
}

const std::string& Format(const char* format, va_list values)
{
    static auto& text = *new std::string;
    va_list again;
    va_copy(again, values);
    text.resize(std::max(std::vsnprintf(nullptr, 0, format, values), 0));
    std::vsnprintf(text.data(), text.size() + 1, format, again);
    va_end(again);
    return text;
}
}  // namespace

const char* emu::Formatted(const char* format, ...)
{
    va_list values;
    va_start(values, format);
    const char* text = Format(format, values).c_str();
    va_end(values);
    return text;
}

extern "C" {
void emu_kernel_type(int) noexcept {}

bool emu_on_cube() { return fiber && core.isCube; }

void emu_at(int32_t site, int32_t operations) { emu_site = site, work += operations; }

void emu_loop()
{
    if (!fiber) return;
    ++work;
    if (++fiber->passes > settings.maxPasses) Ask("undefined.endless_loop", {settings.maxPasses});
}

void emu_enter(int32_t note, int32_t count, ...)
{
    va_list parameters;
    va_start(parameters, count);
    if (fiber) Enter(note, count, parameters);
    va_end(parameters);
}

void emu_table(const void* table, uint64_t size)
{
    if (describing) Call("launcher.table", {table, Bytes(table, size)});
}

void emu_enter_kernel(int32_t note, int32_t count, ...)
{
    if (!fiber && !describing) Ask("launcher.kernel_called");
    va_list parameters;
    va_start(parameters, count);
    Enter(note, count, parameters);
    va_end(parameters);
    if (!fiber) Described();
}

void emu_leave(int32_t note)
{
    if (!fiber) return;
    if (settings.logs) Put({-note, emu_site});
    emu_site = fiber->frames.back().callerSite;
    fiber->variables.resize(fiber->frames.back().firstVariable);
    fiber->frames.pop_back();
    FlushIfFull();
}

void emu_assigned(int32_t note, const char* address, int32_t size, int32_t access)
{
    if (!fiber || !settings.logs) return;
    Put({-note, emu_site});
    Watch(note, PutVariable(address, size, access), size, access);
    FlushIfFull();
}

// Logs the variables of this frame that changed in some other way than by name: through a call, a pointer or a field.
void emu_compare()
{
    if (!fiber || !settings.logs) return;
    for (size_t i = fiber->frames.back().firstVariable; i < fiber->variables.size(); ++i) {
        auto& [note, address, logged, indirect] = fiber->variables[i];
        if (address && std::memcmp(address, logged.data(), logged.size())) {
            Put({-note, emu_site});
            if (indirect) Put({-1});
            PutWords(address, logged.size());
            logged.assign(address, logged.size());
        }
    }
    FlushIfFull();
}

const void* emu_load(const void* address, int32_t size, int32_t type)
{
    if (!Emulated(address)) return address;
    Ask("pointers.load", {address, size, type}).CopyTo(scratch);
    return scratch;
}

void* emu_store(void* address) { return Emulated(address) ? scratch : address; }

void emu_stored(void* address, int32_t size, int32_t type)
{
    if (Emulated(address)) Call("pointers.store", {address, Bytes(scratch, size), type});
}

void emu_copy(void* target, const void* source, uint64_t size)
{
    if (!Emulated(target) && !Emulated(source)) {
        std::memmove(target, source, size);
        return;
    }
    std::string bytes(size, 0);
    if (Emulated(source)) {
        Ask("pointers.load", {source, size}).CopyTo(bytes.data());
    } else {
        std::memcpy(bytes.data(), source, size);
    }
    if (Emulated(target)) {
        Call("pointers.store", {target, Bytes(bytes.data(), size)});
    } else {
        std::memcpy(target, bytes.data(), size);
    }
}

int emu_printf(const char* format, ...)
{
    va_list values;
    va_start(values, format);
    const std::string& text = Format(format, values);
    va_end(values);
    if (fiber) {
        Call("device.printf", {text.c_str()});
    } else {
        std::fputs(text.c_str(), stdout);
    }
    return int(text.size());
}

void __ubsan_handle_add_overflow(SanitizerData* data, uintptr_t a, uintptr_t b) { Overflow("+", data, a, b); }
void __ubsan_handle_sub_overflow(SanitizerData* data, uintptr_t a, uintptr_t b) { Overflow("-", data, a, b); }
void __ubsan_handle_mul_overflow(SanitizerData* data, uintptr_t a, uintptr_t b) { Overflow("*", data, a, b); }
void __ubsan_handle_negate_overflow(SanitizerData* data, uintptr_t a) { Overflow("-", data, 0, a); }

void __ubsan_handle_divrem_overflow(SanitizerData* data, uintptr_t a, uintptr_t b)
{
    if (fiber) Ask("undefined.division", {data->type->name, Operand(data->type, a), Operand(data->type, b)});
}

void __ubsan_handle_shift_out_of_bounds(SanitizerData* data, uintptr_t, uintptr_t bits)
{
    Undefined("undefined.shift", {data->type->name, 1 << (data->type->info >> 1), Operand(data->secondType, bits)});
}

void __ubsan_handle_out_of_bounds(SanitizerData* data, uintptr_t index)
{
    if (fiber) Ask("undefined.index", {data->type->name, Operand(data->secondType, index)});
}

void __ubsan_handle_missing_return(SanitizerData*) { Ask("undefined.missing_return"); }
}

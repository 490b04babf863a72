// Writes calls into the batch. Each distinct signature is sent once, as Python source with placeholders.
#include <cstdlib>
#include <cstring>
#include <unordered_map>
#include "runtime.h"

namespace emu {
namespace {
struct Pending {
    std::string signature;
    std::vector<int64_t> operands;
    std::unordered_map<std::string, int64_t> known;
};

// Made on first use and never destroyed: the constructors and destructors of a user's globals may make calls.
Pending& pending()
{
    static auto* it = new Pending;
    return *it;
}

int64_t BitsOf(double value)
{
    int64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

void WriteBytes(const void* data, int64_t size)
{
    auto& operands = pending().operands;
    operands.push_back(PutBlob(data, size));
    operands.push_back(size);
}

void Record(char kind, const char* name, Args args, int64_t handle)
{
    Connect();
    auto& [signature, operands, known] = pending();
    signature.assign(1, kind).append(name).append("(");
    operands.assign(kind == '=', handle);
    for (const Arg& arg : args) Arg::Write(arg);
    signature += ')';
    const auto [entry, fresh] = known.try_emplace(signature, known.size());
    if (fresh) Declare(signature);
    Put({entry->second, emu_site, fiber ? work : 0});
    PutWords(operands.data(), operands.size() * sizeof(int64_t));
    work = 0;
    if (fiber) fiber->passes = 0;
}
}  // namespace

Arg::Arg(std::nullptr_t) : text("None") {}
Arg::Arg(bool value) : text(value ? "True" : "False") {}
Arg::Arg(int value) : Arg(static_cast<long long>(value)) {}
Arg::Arg(unsigned value) : Arg(static_cast<long long>(value)) {}
Arg::Arg(long value) : Arg(static_cast<long long>(value)) {}
Arg::Arg(unsigned long value) : Arg(static_cast<unsigned long long>(value)) {}
Arg::Arg(long long value) : text("$i"), words(1), word{value} {}
Arg::Arg(unsigned long long value) : text(value >> 63 ? "$u" : "$i"), words(1), word{int64_t(value)} {}
Arg::Arg(half value) : Arg(double(float(value))) {}
Arg::Arg(bfloat16_t value) : Arg(double(float(value))) {}
Arg::Arg(float value) : Arg(double(value)) {}
Arg::Arg(double value) : text("$f"), words(1), word{BitsOf(value)} {}
Arg::Arg(const char* value) : text("$s"), word{value ? int64_t(std::strlen(value)) : 0}, data(value), write(WriteBytes)
{
}
Arg::Arg(const volatile void* address) : Arg(reinterpret_cast<unsigned long long>(address)) {}
Arg::Arg(const Object& object) : text("$o"), words(1), word{object.handle} {}
Arg::Arg(const Tensor& tensor, int code) : text("$t"), words(2), word{tensor.handle, tensor.offset}
{
    if (code && tensor.handle) word[0] = (tensor.handle & ~255) | code;
}
Arg::Arg(Writer writer, const void* source, int64_t count) : word{count}, data(source), write(writer) {}
// The value goes into the signature, so that Python looks the member up only once.
Arg::Arg(const char* enumName, int64_t value)
    : Arg(
          [](const void* name, int64_t member) {
              pending().signature.append(static_cast<const char*>(name)).append("(" + std::to_string(member) + "),");
          },
          enumName, value)
{
}

Arg Address(const volatile void* pointer, int code)
{
    Arg arg(pointer);
    arg.text = "pointers.argument($i,$i)", arg.words = 2, arg.word[1] = code;
    return arg;
}

Arg Named(const char* keyword, Arg value)
{
    value.keyword = keyword;
    return value;
}

Arg Bytes(const void* data, size_t size)
{
    Arg arg(WriteBytes, data, size);
    arg.text = "$y";
    return arg;
}

void Arg::WriteText(const char* text) { pending().signature += text; }

void Arg::Write(const Arg& arg)
{
    auto& it = pending();
    if (arg.keyword) it.signature.append(arg.keyword).append("=");
    if (arg.text) it.signature.append(arg.text).append(",");
    if (arg.write) arg.write(arg.data, arg.word[0]);
    it.operands.insert(it.operands.end(), arg.word, arg.word + arg.words);
}

void Arg::WriteStruct(const char* type, const char* fields, Args values)
{
    auto& signature = pending().signature;
    signature.append(type).append("(");
    for (const Arg& value : values) {
        const size_t length = std::strcspn(fields, ",");
        signature.append(fields, length).append("=");
        fields += length + (fields[length] == ',');
        Write(value);
    }
    signature += "),";
}

void Call(const char* name, Args args)
{
    const OneCaller caller;
    Record('!', name, args, 0);
    FlushIfFull();
}

Reply Ask(const char* name, Args args)
{
    const OneCaller caller;
    Record('?', name, args, 0);
    return Exchange();
}

int64_t Make(const char* name, Args args, int code)
{
    static int64_t madeOnHost = 0;
    const OneCaller caller;
    const int64_t handle = (fiber ? core.firstHandle + (++fiber->made << 8) : ++madeOnHost << 8) + code;
    Record('=', name, args, handle);
    FlushIfFull();
    return handle;
}

void DeclareType(const volatile void* address, int code)
{
    if (fiber && core.group == 0) Declare("@" + std::to_string(uintptr_t(address)) + " " + std::to_string(code));
}

void Unsupported(const char* name)
{
    Ask("undefined.unsupported", {name});
    std::abort();
}

// A number comes as an integer and then as a double.
int64_t Reply::Int(size_t index) const
{
    int64_t value = 0;
    if (16 * index < size) std::memcpy(&value, data + 16 * index, sizeof value);
    return value;
}

double Reply::Float(size_t index) const
{
    double value = 0;
    if (16 * index < size) std::memcpy(&value, data + 16 * index + 8, sizeof value);
    return value;
}

void Reply::CopyTo(void* target) const { std::memcpy(target, data, size); }
}  // namespace emu

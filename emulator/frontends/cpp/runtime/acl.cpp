// The host's side of the acl calls: its own memory. All rules are in acl.py.
#include <sys/mman.h>
#include <cstring>
#include <map>
#include "acl/acl.h"
#include "runtime.h"
#include "tikicpulib.h"

using namespace emu;

namespace {
using Regions = std::map<char*, size_t>;
Regions& Pinned()  // From aclrtMallocHost.
{
    static auto* it = new Regions;
    return *it;
}
Regions& Shared()  // From GmAlloc.
{
    static auto* it = new Regions;
    return *it;
}

Regions::iterator PinnedAt(const void* address)
{
    auto after = Pinned().upper_bound(static_cast<char*>(const_cast<void*>(address)));
    const bool inside = after != Pinned().begin() && address < std::prev(after)->first + std::prev(after)->second;
    return inside ? std::prev(after) : Pinned().end();
}

// While a copy into pinned memory is under way, its pages are closed, so that reading it too early faults.
void Protect(const void* address, int access)
{
    if (auto region = PinnedAt(address); region != Pinned().end()) mprotect(region->first, region->second, access);
}

// Python answers with the host addresses whose copies are now complete.
aclError Synchronized(Reply reply)
{
    for (size_t i = 0; 16 * i < reply.size; ++i) Protect(reply.As<void*>(i), PROT_READ | PROT_WRITE);
    return ACL_SUCCESS;
}

aclError Copy(const char* call, void* target, size_t room, const void* source, size_t size, int kind, Arg stream)
{
    if (!Ask("acl.may_copy", {call, target, room, source, size, kind, stream}).Int()) return ACL_ERROR_INVALID_PARAM;
    const bool isAsync = stream.words;
    if (isAsync) Protect(target, PROT_READ | PROT_WRITE);
    std::string bytes(size, 0);
    if (OnDevice(source)) {
        Ask("acl.read", {source, size}).CopyTo(bytes.data());
    } else {
        std::memcpy(bytes.data(), source, size);
    }
    if (OnDevice(target)) {
        Call("acl.write", {target, Bytes(bytes.data(), size)});
    } else {
        std::memcpy(target, bytes.data(), size);
        // Closing a part of a region would also close the bytes beside it.
        const auto region = PinnedAt(target);
        if (isAsync && region != Pinned().end() && region->second == size) Protect(target, PROT_NONE);
    }
    return ACL_SUCCESS;
}

aclError Fill(const char* call, void* target, size_t room, int value, size_t size, Arg stream)
{
    if (!Ask("acl.may_fill", {call, target, room, size, stream}).Int()) return ACL_ERROR_INVALID_PARAM;
    if (OnDevice(target)) {
        Call("acl.fill", {target, value & 255, size});
    } else {
        std::memset(target, value, size);
    }
    return ACL_SUCCESS;
}

template <class T> aclError Give(T* target, T value)
{
    *target = value;
    return ACL_SUCCESS;
}
}  // namespace

bool emu::ResolveFault(void* address)
{
    if (PinnedAt(address) == Pinned().end()) return false;
    Protect(address, PROT_READ | PROT_WRITE);
    Call("acl.touched_early", {address});
    return true;
}

void emu::UploadShared()
{
    for (auto [address, size] : Shared()) Call("acl.write", {static_cast<void*>(address), Bytes(address, size)});
}

void emu::DownloadShared()
{
    for (auto [address, size] : Shared()) Ask("acl.read", {static_cast<void*>(address), size}).CopyTo(address);
}

void* AscendC::GmAlloc(size_t size)
{
    char* address = Ask("acl.malloc", {size, "GmAlloc"}).As<char*>();
    if (address && !mprotect(address, size, PROT_READ | PROT_WRITE)) Shared()[address] = size;
    return address;
}

void AscendC::GmFree(void* address)
{
    Call("acl.free", {address, "GmFree"});
    if (auto region = Shared().extract(static_cast<char*>(address))) mprotect(address, region.mapped(), PROT_NONE);
}

void AscendC::SetKernelMode(KernelMode mode) { Call("launcher.set_kernel_mode", {int(mode)}); }

extern "C" {
aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return aclrtSynchronizeDevice(); }
aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
aclError aclrtGetDevice(int32_t* deviceId) { return Give(deviceId, 0); }
aclError aclrtResetDevice(int32_t) { return aclrtSynchronizeDevice(); }
aclError aclrtGetDeviceCount(uint32_t* count) { return Give(count, 1u); }
aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t* value)
{
    return Give(value, Ask("acl.core_count", {attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM}).Int());
}
aclError aclrtGetRunMode(aclrtRunMode* mode) { return Give(mode, ACL_HOST); }
aclError aclrtGetLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
const char* aclrtGetSocName()
{
    static char name[64];
    Ask("acl.chip_name").CopyTo(name);
    return name;
}
const char* aclGetRecentErrMsg() { return nullptr; }
aclError aclrtCreateContext(aclrtContext* context, int32_t) { return Give<void*>(context, context); }
aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
aclError aclrtDestroyContext(aclrtContext) { return ACL_SUCCESS; }

aclError aclrtCreateStream(aclrtStream* stream) { return Give(stream, Ask("acl.create_stream").As<void*>()); }
aclError aclrtDestroyStream(aclrtStream stream) { return Synchronized(Ask("acl.destroy_stream", {stream})); }
aclError aclrtSynchronizeStream(aclrtStream stream) { return Synchronized(Ask("acl.synchronize", {stream})); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }
aclError aclrtSynchronizeDevice() { return Synchronized(Ask("acl.synchronize")); }
aclError aclrtCreateEvent(aclrtEvent* event) { return Give(event, Ask("acl.create_event").As<void*>()); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return aclrtCreateEvent(event); }
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    return Ask("acl.record_event", {event, stream}).Int();
}
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    return Ask("acl.wait_event", {stream, event}).Int();
}
aclError aclrtSynchronizeEvent(aclrtEvent event) { return Synchronized(Ask("acl.synchronize_event", {event})); }
aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end)
{
    return Give(milliseconds, Ask("acl.elapsed_time", {start, end}).As<float>());
}
aclError aclrtDestroyEvent(aclrtEvent) { return ACL_SUCCESS; }

aclError aclrtMalloc(void** address, size_t size, aclrtMemMallocPolicy)
{
    *address = Ask("acl.malloc", {size, "aclrtMalloc"}).As<void*>();
    return *address ? ACL_SUCCESS : size ? ACL_ERROR_BAD_ALLOC : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtFree(void* address)
{
    return Ask("acl.free", {address, "aclrtFree"}).Int() ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtMallocHost(void** address, size_t size)
{
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
    if (pages == MAP_FAILED) return size ? ACL_ERROR_BAD_ALLOC : ACL_ERROR_INVALID_PARAM;
    Pinned()[static_cast<char*>(pages)] = size;
    Call("acl.pin", {pages, size});
    return Give(address, pages);
}

// The pages stay reserved, so that a later use faults and is named for what it is.
aclError aclrtFreeHost(void* address)
{
    if (!Ask("acl.free", {address, "aclrtFreeHost"}).Int()) return ACL_ERROR_INVALID_PARAM;
    const size_t size = Pinned().extract(static_cast<char*>(address)).mapped();
    mmap(address, size, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_FIXED | MAP_NORESERVE, -1, 0);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* target, size_t targetSize, const void* source, size_t size, aclrtMemcpyKind kind)
{
    return Copy("aclrtMemcpy", target, targetSize, source, size, kind, nullptr);
}

aclError aclrtMemcpyAsync(void* target, size_t targetSize, const void* source, size_t size, aclrtMemcpyKind kind,
                          aclrtStream stream)
{
    return Copy("aclrtMemcpyAsync", target, targetSize, source, size, kind, stream);
}

aclError aclrtMemset(void* target, size_t targetSize, int32_t value, size_t size)
{
    return Fill("aclrtMemset", target, targetSize, value, size, nullptr);
}

aclError aclrtMemsetAsync(void* target, size_t targetSize, int32_t value, size_t size, aclrtStream stream)
{
    return Fill("aclrtMemsetAsync", target, targetSize, value, size, stream);
}

float aclFloat16ToFloat(aclFloat16 value) { return __builtin_bit_cast(half, value); }
aclFloat16 aclFloatToFloat16(float value) { return __builtin_bit_cast(aclFloat16, half(value)); }
}

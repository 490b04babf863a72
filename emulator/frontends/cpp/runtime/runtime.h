// What the parts of the runtime share. program/channel.py describes the protocol from Python's end.
#pragma once
#include <ucontext.h>
#include <string>
#include <vector>
#include "emu/language.h"

extern "C" int32_t emu_site;  // The statement that is running. Probes set it.

namespace emu {
struct Variable {
    int32_t note;
    const char* address;  // Null where a pointer leads to nothing that can be shown.
    std::string logged;   // Its bytes when it was last logged.
    bool indirect;
};

struct Frame {
    size_t firstVariable;
    int32_t callerSite;
};

// One core of a launch, on a stack of its own.
struct Fiber {
    ucontext_t context;
    char* stack = nullptr;
    CoreInfo info;
    int32_t site = 0;
    int64_t passes = 0;  // Of loops, since the last call.
    int64_t made = 0;    // Handles.
    bool ended = false;
    bool full = false;  // Its batch ends for lack of room, and it needs no reply.
    std::vector<Variable> variables;
    std::vector<Frame> frames;
};

struct Settings {
    int64_t logs, maxPasses;
};

// Held by the host during a call or a launch.
struct OneCaller {
    OneCaller();
    ~OneCaller();
    const bool isOutermost;
};

constexpr size_t STACK_BYTES = 8 << 20;
constexpr uintptr_t ON_CHIP_END = 1 << 20;  // Lower addresses are in a core's own memories.
extern Fiber* fiber;                        // Null on the host.
extern Settings settings;
extern int64_t work;  // Scalar operations since the last call.
extern uintptr_t deviceBase, deviceBytes;

inline bool OnDevice(const volatile void* address) { return uintptr_t(address) - deviceBase < deviceBytes; }
// These add to the batch. Bytes of a length that varies go to its blob, and PutBlob gives their place there.
void Put(std::initializer_list<int64_t> words);
void PutWords(const void* data, size_t bytes);
int64_t PutBlob(const void* data, size_t bytes);
void Declare(const std::string& line);
void FlushIfFull();
// Sends the batch, and lets other cores run until the emulator answers.
Reply Exchange();
void Connect();
// For a kernel's first probe, while Launch finds out which kernel it has.
extern bool describing;
[[noreturn]] void Described();
// Whether the host may go on after a fault at this address.
bool ResolveFault(void* address);
// Before and after a launch: memory from GmAlloc belongs to both the host and the device.
void UploadShared();
void DownloadShared();
}  // namespace emu

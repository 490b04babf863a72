// The pipes to the emulator, the cores' stacks, and what happens at a crash.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cerrno>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <utility>
#include "runtime.h"

int32_t emu_site;
int64_t block_idx, block_num;

namespace emu {
CoreInfo core;
bool onCore, describing;
Fiber* fiber;
Settings settings;
int64_t work;
uintptr_t deviceBase, deviceBytes;

namespace {
constexpr size_t FULL_WORDS = 6000;  // A batch then fits a pipe's buffer.
constexpr size_t GUARD_BYTES = 64 << 10;
constexpr size_t HEADER_WORDS = 6;
constexpr int64_t HOST = -1, START = -2, WAITING = 0, ENDED = -1, FULL = -2, STACK_OVERFLOW = -1;

struct Exported {
    size_t parameters;
    void (*kernel)();
    Export::Invoker invoker;
};

struct Process {
    int input = -1, output = -1;
    std::vector<int64_t> words = std::vector<int64_t>(HEADER_WORDS);
    std::string blob, declarations;
    std::vector<uint8_t> reply;
    ucontext_t host;
    int64_t coresStarted = 0;
    std::map<int64_t, Fiber> fibers;
    std::vector<char*> spareStacks;
    void (*body)(void*) = nullptr;
    void* context = nullptr;
    std::jmp_buf described;
    std::map<std::string, Exported> exported;
};

Process& process()
{
    static auto* it = new Process;
    return *it;
}

template <class Io, class Byte> void Transfer(Io io, int file, Byte* data, size_t size)
{
    while (size) {
        const ssize_t done = io(file, data, size);
        if (done > 0) {
            data += done, size -= done;
        } else if (done == 0 || errno != EINTR) {
            _exit(1);  // The emulator is gone.
        }
    }
}

void SendBatch(int64_t state, int64_t faultAddress)
{
    auto& it = process();
    it.words[0] = it.words.size() - HEADER_WORDS, it.words[1] = it.blob.size(), it.words[2] = it.declarations.size();
    it.words[3] = state, it.words[4] = emu_site, it.words[5] = faultAddress;
    Transfer(write, it.output, reinterpret_cast<const char*>(it.words.data()), it.words.size() * sizeof(int64_t));
    Transfer(write, it.output, it.blob.data(), it.blob.size());
    Transfer(write, it.output, it.declarations.data(), it.declarations.size());
    it.words.resize(HEADER_WORDS), it.blob.clear(), it.declarations.clear();
}

void RunBody()
{
    process().body(process().context);
    fiber->ended = true;
}

char* TakeStack()
{
    auto& spare = process().spareStacks;
    if (spare.empty()) {
        void* stack = mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
        mprotect(stack, GUARD_BYTES, PROT_NONE);
        spare.push_back(static_cast<char*>(stack));
    }
    char* stack = spare.back();
    spare.pop_back();
    return stack;
}

// Runs a core until it has a batch, and gives its state.
int64_t Resume(int64_t who, Reply reply)
{
    auto& it = process();
    const auto entry = it.fibers.try_emplace(who > START ? who : START - who).first;
    fiber = &entry->second;
    if (who <= START) {
        if (fiber->stack) it.spareStacks.push_back(fiber->stack);  // An earlier launch has left it unfinished.
        *fiber = Fiber();
        fiber->info = {reply.Int(0),
                       reply.Int(1),
                       reply.Int(2),
                       reply.Int(3),
                       reply.Int(4),
                       reply.Int(5),
                       ++it.coresStarted << HANDLE_BITS};
        settings = {reply.Int(6), reply.Int(7)};
        getcontext(&fiber->context);
        fiber->context.uc_stack.ss_sp = fiber->stack = TakeStack();
        fiber->context.uc_stack.ss_size = STACK_BYTES;
        fiber->context.uc_link = &it.host;
        makecontext(&fiber->context, RunBody, 0);
    }
    const int32_t hostSite = emu_site;
    core = fiber->info, block_idx = core.group, block_num = core.blocks;
    emu_site = fiber->site, onCore = true, work = 0;
    swapcontext(&it.host, &fiber->context);
    fiber->site = emu_site, emu_site = hostSite, onCore = false;
    const bool ended = fiber->ended, full = std::exchange(fiber->full, false);
    if (ended) {
        it.spareStacks.push_back(fiber->stack);
        it.fibers.erase(entry);
    }
    fiber = nullptr;
    return ended ? ENDED : full ? FULL : WAITING;
}

void OnSignal(int number, siginfo_t* info, void*)
{
    if (describing && number != SIGUSR1) Described();  // The launched function is no kernel, so it ran as host code.
    const bool isFault = number == SIGSEGV || number == SIGBUS;
    if (isFault && !fiber && ResolveFault(info->si_addr)) return;
    const uintptr_t address = isFault ? uintptr_t(info->si_addr) : 0;
    const bool overflow = fiber && address - uintptr_t(fiber->stack) < GUARD_BYTES;
    SendBatch(number, overflow ? STACK_OVERFLOW : int64_t(address));
    _exit(1);
}

void HandleSignals()
{
    static char stack[1 << 17];
    stack_t alternate{};
    alternate.ss_sp = stack, alternate.ss_size = sizeof stack;
    sigaltstack(&alternate, nullptr);
    struct sigaction action{};
    action.sa_sigaction = OnSignal, action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    // The emulator sends SIGUSR1 to learn where a program is that has run out of time.
    for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGUSR1}) sigaction(number, &action, nullptr);
}

// Device addresses lie in a range that the host cannot touch, so that an attempt faults.
void ReserveDeviceRange()
{
    void* range = MAP_FAILED;
    for (deviceBytes = 1ull << 45; range == MAP_FAILED && (deviceBytes >>= 1);) {
        void* wanted = reinterpret_cast<void*>(1ull << 44);
        range = mmap(wanted, deviceBytes, PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    }
    deviceBase = uintptr_t(range);
}

__attribute__((constructor(101))) void Start() { Connect(); }
}  // namespace

void Connect()
{
    auto& it = process();
    if (it.input >= 0) return;
    const char* pipes = std::getenv("ASCEND_TUI_PIPES");
    if (!pipes || std::sscanf(pipes, "%d %d", &it.input, &it.output) != 2) {
        std::fputs("this program runs only under ascend-tui\n", stderr);
        _exit(2);
    }
    fcntl(it.input, F_SETFD, FD_CLOEXEC), fcntl(it.output, F_SETFD, FD_CLOEXEC);
    std::setvbuf(stdout, nullptr, _IOLBF, 1 << 16);  // A crash must not lose what was printed.
    HandleSignals();
    ReserveDeviceRange();
    Call("acl.reserve", {deviceBase, deviceBytes});
}

void Put(std::initializer_list<int64_t> words)
{
    auto& batch = process().words;
    batch.insert(batch.end(), words);
}

void PutWords(const void* data, size_t bytes)
{
    auto& batch = process().words;
    const size_t end = batch.size();
    batch.resize(end + (bytes + 7) / 8);
    if (data && bytes) std::memcpy(&batch[end], data, bytes);
}

int64_t PutBlob(const void* data, size_t bytes)
{
    auto& blob = process().blob;
    const size_t start = blob.size();
    blob.append(static_cast<const char*>(data), bytes);
    return start;
}

void Declare(const std::string& line) { process().declarations.append(line).append("\n"); }

void FlushIfFull()
{
    if (fiber) fiber->full = process().words.size() >= FULL_WORDS;
    if (!fiber || fiber->full) Exchange();
}

Reply Exchange()
{
    auto& it = process();
    if (fiber) {
        swapcontext(&fiber->context, &it.host);
        return {it.reply.data(), it.reply.size()};
    }
    std::fflush(stdout);
    for (int64_t state = WAITING;;) {
        SendBatch(state, 0);
        int64_t command[2];  // Who goes on, and the size of its reply.
        Transfer(read, it.input, reinterpret_cast<char*>(command), sizeof command);
        it.reply.resize(command[1]);
        Transfer(read, it.input, it.reply.data(), it.reply.size());
        const Reply reply{it.reply.data(), it.reply.size()};
        if (command[0] == HOST) return reply;
        state = Resume(command[0], reply);
    }
}

void Described() { std::longjmp(process().described, 1); }

void Launch(int64_t blocks, const void* stream, void (*body)(void*), void* context)
{
    auto& it = process();
    const OneCaller caller;
    if (fiber) Unsupported("a launch from inside a kernel");
    const int32_t site = emu_site;
    it.body = body, it.context = context, describing = true;
    // The kernel's first probe tells the emulator its name and its arguments, and comes straight back.
    if (!setjmp(it.described)) body(context);
    describing = false, emu_site = site;
    UploadShared();
    Ask("launcher.start", {blocks, stream});
    DownloadShared();
}

void Export::Add(const char* name, size_t parameters, void (*kernel)(), Invoker invoker)
{
    process().exported[name] = {parameters, kernel, invoker};
}

void LaunchByName(const char* name, int64_t blocks, const void* stream, const Value* values, size_t count)
{
    const auto found = process().exported.find(name);
    const bool known = found != process().exported.end();
    if (!known || found->second.parameters != count) {
        Ask("launcher.not_found", {name, known ? int64_t(found->second.parameters) : -1, count});
    }
    auto body = [&] { found->second.invoker(found->second.kernel, values); };
    Launch(blocks, stream, [](void* it) { (*static_cast<decltype(body)*>(it))(); }, &body);
}
}  // namespace emu

// The `main` of a program that launches what Python asks for. kernel_process.py lays each request out.
extern "C" void emu_serve()
{
    struct Request {
        char kernel[256];
        int64_t blocks, count;
    };
    emu_site = -1;  // The Python line that asks for the launch.
    while (true) {
        const emu::Reply reply = emu::Ask("library.next_request");
        std::vector<int64_t> bytes(reply.size / 8);
        reply.CopyTo(bytes.data());
        auto* request = reinterpret_cast<Request*>(bytes.data());
        auto* values = reinterpret_cast<emu::Value*>(request + 1);
        auto* structOffsets = reinterpret_cast<int64_t*>(values + request->count);
        for (int64_t i = 0; i < request->count; ++i) {
            if (structOffsets[i]) values[i].whole = reinterpret_cast<int64_t>(request) + structOffsets[i];
        }
        emu::LaunchByName(request->kernel, request->blocks, nullptr, values, request->count);
    }
}

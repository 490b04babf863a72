// The host has one connection to the emulator. A second thread or a forked process that wants it is refused.
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>
#include <cstdlib>
#include <mutex>
#include "runtime.h"

namespace emu {
namespace {
std::mutex turn;
thread_local bool hasTurn;
bool isForked;
volatile bool* forkHasCalled;  // Shared with forked processes.

void RefuseFork()
{
    if (isForked || !forkHasCalled || !*forkHasCalled) return;
    *forkHasCalled = false;
    Ask("undefined.second_caller", {"a forked process"});
}

__attribute__((constructor(101))) void WatchForks()
{
    forkHasCalled = static_cast<bool*>(mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0));
    pthread_atfork(nullptr, nullptr, [] { isForked = true; });
    std::atexit(RefuseFork);
}
}  // namespace

OneCaller::OneCaller() : isOutermost(!hasTurn)
{
    if (!isOutermost) return;
    if (isForked) *forkHasCalled = true, _exit(1);
    const bool wasFree = turn.try_lock();
    if (!wasFree) turn.lock();
    hasTurn = true;
    if (!wasFree) Ask("undefined.second_caller", {"two threads at once"});
    RefuseFork();
}

OneCaller::~OneCaller()
{
    if (isOutermost) hasTurn = false, turn.unlock();
}
}  // namespace emu

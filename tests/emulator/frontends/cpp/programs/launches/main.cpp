// Launches one kernel of another file in every way. Each adds its own digit.
#include <cstdio>
#include <fstream>
#include "acl/acl.h"
#include "aclrtlaunch_add_step.h"
#include "step.h"
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void add_step(GM_ADDR x, Step step);
void add_step_do(uint32_t blocks, void* stream, uint8_t* x, Step step);

int main()
{
    int32_t host[32] = {};
    std::ifstream("start.txt") >> host[16];
    void* x;
    aclrtMalloc(&x, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(x, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE);
    Step tens{0, 10}, hundreds{0, 100};
    add_step_do(2, nullptr, (uint8_t*)x, {0, 1});
    ACLRT_LAUNCH_KERNEL(add_step)(2, nullptr, x, &tens);
    aclrtlaunch_add_step(2, nullptr, x, &hundreds);
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(host, sizeof host, x, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(x);

    auto* shared = (int32_t*)AscendC::GmAlloc(sizeof host);
    shared[0] = 0, shared[16] = host[16];
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    ICPU_RUN_KF(add_step, 2, (uint8_t*)shared, Step{0, 1000});
    std::ofstream("end.txt") << shared[16];
    AscendC::GmFree(shared);
}

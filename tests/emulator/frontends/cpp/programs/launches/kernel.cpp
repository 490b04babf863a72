#include "kernel_operator.h"
#include "step.h"

extern "C" __global__ __aicore__ void add_step(GM_ADDR x, Step step)
{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    AscendC::GlobalTensor<int32_t> all;
    all.SetGlobalBuffer((__gm__ int32_t*)x + 16 * AscendC::GetBlockIdx());
    all.SetValue(0, all.GetValue(0) + step.size * FACTOR);
}

void add_step_do(uint32_t blocks, void* stream, uint8_t* x, Step step)
{
    add_step<<<blocks, nullptr, stream>>>(x, {0, step.size});
}

// Kernels for the calls that pyasc lacks, and for plain C++ on the device.
#include "kernel_operator.h"
using namespace AscendC;

template <class T> __aicore__ GlobalTensor<T> Whole(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

extern "C" __global__ __aicore__ void sequences(GM_ADDR z)
{
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 1024);
    auto tile = buffer.Get<float>();
    InitOutput<float>(Whole<float>(z)[256], 2500, 9);
    CreateVecIndex(tile, -3, 128);
    CreateVecIndex(tile[128], 10, 64, 2, 1, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Whole<float>(z), tile, 256);
    PipeBarrier<PIPE_ALL>();
    ReduceSum(tile, tile, tile[128], 100);
    PipeBarrier<PIPE_ALL>();
    ((__gm__ float*)z)[2800] = GetAccVal<float>();
}

extern "C" __global__ __aicore__ void slices(GM_ADDR x, GM_ADDR z)
{
    const SliceInfo from[] = {{16, 70, 7, 3, 87}, {0, 2, 1, 1, 3}}, to[] = {{0, 47, 0, 3, 48}, {0, 1, 0, 1, 2}};
    LocalTensor<float> tile(TPosition::VECIN, 0, 96);
    DataCopy(tile, Whole<float>(x), to, from, 2);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Whole<float>(z), tile, to, to, 2);
}

// Each block appends its number as a digit. Only the way in which they wait puts them in order.
extern "C" __global__ __aicore__ void in_turn(GM_ADDR z, GM_ADDR flags, int way)
{
    auto digits = Whole<int32_t>(z), workspace = Whole<int32_t>(flags);
    LocalTensor<int32_t> tile(TPosition::VECCALC, 0, 8), scratch(TPosition::VECCALC, 32, 64);
    const int block = GetBlockIdx(), last = GetBlockNum() - 1;
    GroupBarrier<PipeMode::MTE3_MODE> mine(flags + 512 * block, 1, 1), next(flags + 512 * (block + 1), 1, 1);
    if (way == 0) InitDetermineComputeWorkspace(workspace, scratch), WaitPreBlock(workspace, scratch);
    if (way == 1 && block < last) IBWait(workspace, scratch, block + 1, 0);
    if (way == 2 && block < last) next.Wait(0);
    while (way == 3 && block < last && !ReadGmByPassDCache((__gm__ int32_t*)flags + block + 1)) {
    }
    DataCopy(tile, digits, 8);
    PipeBarrier<PIPE_ALL>();
    Muls(tile, tile, 10, 8), Adds(tile, tile, block + 1, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(digits, tile, 8);
    PipeBarrier<PIPE_ALL>();
    if (way == 0) NotifyNextBlock(workspace, scratch);
    if (way == 1) IBSet(workspace, scratch, block, 0);
    if (way == 2) mine.Arrive(0);
    if (way == 3) WriteGmByPassDCache((__gm__ int32_t*)flags + block, 1);
}

struct Tiling {
    int8_t small;
    half scale;
    int64_t items[2];
};

extern "C" __global__ __aicore__ void pointers(GM_ADDR tiling, Tiling byValue, __gm__ double* z, float last)
{
    const Tiling copy = *(__gm__ Tiling*)tiling;
    const auto* inPlace = (__gm__ Tiling*)tiling;
    z[0] = copy.small, z[1] = inPlace->scale * byValue.scale, z[2] = std::max(inPlace->items[1], copy.items[0]);
    z[3] = last;
}

extern "C" __global__ __aicore__ void narrow(__gm__ float* x, __gm__ half* halves, __gm__ bfloat16_t* brains, int count)
{
    for (int i = 0; i < count; ++i) halves[i] = x[i], brains[i] = x[i], x[i] = halves[i];
}

extern "C" __global__ __mix__(1, 2) void kinds(__gm__ int32_t* z)
{
    constexpr bool isCube = g_coreType == AIC;
#ifdef __DAV_C220_VEC__
    z[16 * (1 + GetSubBlockIdx())] = 20 + isCube;
#else
    if ASCEND_IS_AIC
        z[0] = 10 + isCube;
#endif
}

// 16 x 24 ones times 24 x 16 ones, scaled by column. A's rows of fractals are padded from three to four.
extern "C" __global__ __aicore__ void scaled_product(GM_ADDR scales, GM_ADDR z)
{
    LocalTensor<float> a(TPosition::A2, 0, 1024), b(TPosition::B2, 0, 384), c(TPosition::CO1, 0, 512);
    LocalTensor<uint64_t> inL1(TPosition::C1, 0, 16), inFb(TPosition::C2PIPE2GM, 0, 16);
    Fill(a, InitConstValueParams<float>(1, 3, 0, 1)), Fill(a[512], InitConstValueParams<float>(1, 3, 0, 2));
    Fill(b, InitConstValueParams<float>(1, 3, 0, 1));
    DataCopy(inL1, Whole<uint64_t>(scales), 16);
    PipeBarrier<PIPE_ALL>();
    MmadParams params(32, 16, 24, 0, false, true);
    params.kDirectionAlign = true;
    Mmad(c, a, b, params);
    DataCopy(inFb, inL1, {1, 1, 0, 0});
    SetFixPipeConfig(inFb), SetFixpipeNz2ndFlag(1, 0, 0);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Whole<int8_t>(z), c, DataCopyCO12DstParams(16, 32, 16, 32, VQF322B8_PRE, 0, false, true));
}

__gm__ const int32_t PRIMES[16] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53};

extern "C" __global__ __aicore__ void table(GM_ADDR z)
{
    GlobalTensor<int32_t> primes;
    primes.SetGlobalBuffer(const_cast<__gm__ int32_t*>(PRIMES) + 8);
    LocalTensor<int32_t> tile(TPosition::VECCALC, 0, 8);
    DataCopy(tile, primes, 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(Whole<int32_t>(z), tile, 8);
    printf("%.1f %d %.1f\n", half(PRIMES[1]) / half(2), PRIMES[2], bfloat16_t(2.5f));
}

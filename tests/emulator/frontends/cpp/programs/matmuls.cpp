// Ways to use Matmul. test_matmul.py launches each.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

template <class T, bool transposed = false, CubeFormat format = CubeFormat::ND>
using InGm = MatmulType<TPosition::GM, format, T, transposed>;

template <class T> __aicore__ inline GlobalTensor<T> At(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <class Product> __aicore__ inline void Multiply(Product& product, GM_ADDR a, GM_ADDR b, GM_ADDR c)
{
    product.SetTensorA(At<typename Product::AType::T>(a));
    product.SetTensorB(At<typename Product::BType::T>(b));
    product.IterateAll(At<typename Product::CType::T>(c));
    product.End();
}

// Each vector core takes half of the rows, and applies a ReLU to each tile.
__global__ __aicore__ void fused(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling)
{
    TPipe pipe;
    Matmul<InGm<half>, InGm<half>, MatmulType<TPosition::VECIN, CubeFormat::ND, float>> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
    TBuf<> buffer;
    const int size = tiling.baseM * tiling.N, first = GetBlockIdx() * tiling.singleCoreM;
    pipe.InitBuffer(buffer, size * sizeof(float));
    product.SetTensorA(At<half>(a)[first * tiling.Ka]);
    product.SetTensorB(At<half>(b));
    for (int at = first * tiling.N; product.Iterate(); at += size) {
        auto tile = buffer.Get<float>();
        product.GetTensorC(tile, 0, true);
        PipeBarrier<PIPE_ALL>();
        Relu(tile, tile, size);
        PipeBarrier<PIPE_ALL>();
        DataCopy(At<float>(c)[at], tile, size);
        PipeBarrier<PIPE_ALL>();
    }
    product.End();
}

constexpr MatmulConfig SHAPES = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{64, 32, 96, 32, 32, 32});
constexpr auto STATIC = GetMatmulApiTiling<InGm<half>, InGm<half>, InGm<float>, InGm<float>>(SHAPES);

__global__ __aicore__ void constant(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling)
{
    MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, STATIC> product;
    product.Init(nullptr);
    Multiply(product, a, b, c);
}

constexpr MatmulConfig DUAL = GetNormalConfig(false, false, false, BatchMode::BATCH_LESS_THAN_L1, true,
                                              IterateOrder::UNDEF, ScheduleType::INNER_PRODUCT, true, true);

// All three cores make the call, and one product comes of it.
__global__ __aicore__ void dual_master(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling)
{
    TPipe pipe;
    Matmul<InGm<half>, InGm<half>, InGm<float>, InGm<float>, DUAL> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
    Multiply(product, a, b, c);
}

__global__ __aicore__ void shared(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling)
{
    using Shared = MatmulType<TPosition::GM, CubeFormat::ND, half, false, LayoutMode::NONE, true>;
    TPipe pipe;
    Matmul<Shared, Shared, InGm<float>> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
    Multiply(product, a, b, c);
}

__global__ __cube__ void upper(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling)
{
    MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, CFG_NORM, MatmulCallBackFunc<>,
               Impl::Detail::TrianUpperMatmulPolicy>
        product;
    product.Init(&tiling);
    Multiply(product, a, b, c);
}

__global__ __cube__ void nibbles(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling)
{
    MatmulImpl<InGm<int4b_t>, InGm<int4b_t>, InGm<int32_t>> product;
    product.Init(&tiling);
    Multiply(product, a, b, c);
}

// A comes from L1, and C stays in L0C until the kernel moves it.
__global__ __cube__ void on_chip(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling)
{
    const uint16_t m = tiling.M, n = tiling.N, k = tiling.Ka;
    TPipe pipe;
    TSCM<TPosition::GM> left;
    TQue<TPosition::CO1, 1> sums;
    pipe.InitBuffer(left, 1, m * k * sizeof(half));
    pipe.InitBuffer(sums, 1, m * n * sizeof(float));
    auto matrix = left.AllocTensor<half>();
    DataCopy(matrix, At<half>(a), Nd2NzParams{1, m, k, 0, k, m, 1, 0});
    left.EnQue(matrix);

    MatmulImpl<MatmulType<TPosition::TSCM, CubeFormat::NZ, half>, InGm<half>,
               MatmulType<TPosition::CO1, CubeFormat::NZ, float>>
        product;
    product.Init(&tiling);
    product.SetTensorA(left.DeQue<half>());
    product.SetTensorB(At<half>(b));
    auto sum = sums.AllocTensor<float>();
    product.Iterate(false, sum);
    sums.EnQue(sum);
    Fixpipe(At<float>(c), sums.DeQue<float>(), FixpipeParamsV220(n, m, m, n, false));
    sums.FreeTensor(sum);
    left.FreeTensor(matrix);
}

constexpr MatmulConfig Partial()
{
    MatmulConfig config = CFG_MDL;
    config.isPartialOutput = true;
    return config;
}
constexpr MatmulConfig PARTIAL = Partial();

// Each base block along K leaves a C of its own.
__global__ __cube__ void partial(GM_ADDR a, GM_ADDR b, GM_ADDR c, TCubeTiling tiling)
{
    MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, PARTIAL> product;
    product.Init(&tiling);
    product.SetTensorA(At<half>(a));
    product.SetTensorB(At<half>(b));
    for (int at = 0; product.Iterate(); at += tiling.M * tiling.N) product.GetTensorC(At<float>(c)[at]);
}

__global__ __cube__ void sparse(GM_ADDR a, GM_ADDR b, GM_ADDR indices, GM_ADDR c, TCubeTiling tiling)
{
    MatmulImpl<InGm<int8_t>, SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>,
               InGm<int32_t>>
        product;
    product.Init(&tiling);
    product.SetTensorA(At<int8_t>(a));
    product.SetTensorB(At<int8_t>(b), true);
    product.SetSparseIndex(At<uint8_t>(indices));
    product.IterateAll(At<int32_t>(c));
}

// total = the weighted sum of a list, plus an offset, plus a bias if there is one. It goes by way of the workspace.
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "sum_list_tiling.h"

using namespace AscendC;

template <class T> __aicore__ inline GlobalTensor<T> At(GM_ADDR address)
{
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((__gm__ T*)address);
    return tensor;
}

template <typename T, int LENGTH, bool HAS_BIAS>
__global__ __aicore__ void sum_list(GM_ADDR items, GM_ADDR bias, GM_ADDR offset, GM_ADDR total, GM_ADDR workspace,
                                    GM_ADDR tiling)
{
    REGISTER_TILING_DEFAULT(SumListTiling);
    GET_TILING_DATA(given, tiling);
    GET_TILING_DATA_MEMBER(SumListTiling, terms, terms, tiling);
#if ORIG_DTYPE_TOTAL == DT_FLOAT
    static_assert(sizeof(DTYPE_TOTAL) == 4 && sizeof(T) == 4);
#else
    static_assert(sizeof(DTYPE_TOTAL) == 2 && sizeof(T) == 2);
#endif
    LocalMemAllocator<> memory;
    auto sum = memory.Alloc<T, LENGTH>(), item = memory.Alloc<T, LENGTH>();
    Duplicate(sum, T(float(terms.offset)), LENGTH);
    ListTensorDesc list(items);
    for (int i = 0; i < given.count + HAS_BIAS; ++i) {
        DataCopy(item, At<T>(i < given.count ? list.GetDataPtr<uint8_t>(i) : bias), LENGTH);
        PipeBarrier<PIPE_ALL>();
        Axpy(sum, item, T(i < given.count ? terms.weights[i] : 1), LENGTH);
        PipeBarrier<PIPE_ALL>();
    }
    DataCopy(At<T>(GetUserWorkspace(workspace)), sum, LENGTH);
    PipeBarrier<PIPE_ALL>();
    DataCopy(item, At<T>(workspace), LENGTH);
    PipeBarrier<PIPE_ALL>();
    DataCopy(At<T>(total), item, LENGTH);
}

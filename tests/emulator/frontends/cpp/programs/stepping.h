#pragma once
#include "kernel_operator.h"

enum class Mode { FAST, EXACT };

template <class T, int SCALE> class Scaler {
public:
    __aicore__ inline void Init(AscendC::TPipe* pipe, GM_ADDR x, int length)
    {
        this->length = length;
        data.SetGlobalBuffer((__gm__ T*)x, length);
        for (int i = 0; i < 2; ++i) pipe->InitBuffer(queues[i], 1, 16 * sizeof(T));
    }

    __aicore__ inline void Tile(const int& index)
    {
        auto tile = queues[index % 2].template AllocTensor<T>();
        AscendC::DataCopy(tile,
                          data[index * 16], 16);
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::Muls(tile, tile, T(SCALE), 16);
        queues[index % 2].FreeTensor(tile);
        done += 16;
    }

private:
    AscendC::GlobalTensor<T> data;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> queues[2];
    int length, done = 0;
    Mode mode = Mode::EXACT;
};

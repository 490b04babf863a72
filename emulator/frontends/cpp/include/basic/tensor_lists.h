// Reads an argument that is a list of tensors. In words of 64 bits it has the offset of its pointers in bytes, a
// description of each tensor, and the pointers. A description is its rank and its index in one word, then its shape.
#pragma once
#include "basic/tensor.h"

namespace AscendC {
template <class T> class TensorDesc {
public:
    void SetShapeAddr(uint64_t* room) { shape = room; }
    uint64_t GetDim() { return rank; }
    uint64_t GetIndex() { return index; }
    uint64_t GetShape(uint32_t axis) { return shape[axis]; }
    T* GetDataPtr() { return data; }
    GlobalTensor<T> GetDataObj()
    {
        uint64_t size = 1;
        for (uint32_t axis = 0; axis < rank; ++axis) size *= shape[axis];
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(data, size);
        return tensor;
    }

private:
    friend class ListTensorDesc;
    uint32_t rank = 0, index = 0;
    uint64_t* shape = nullptr;
    T* data = nullptr;
};

class ListTensorDesc {
public:
    ListTensorDesc() = default;
    ListTensorDesc(void* data, uint32_t = ~0u, uint32_t = ~0u) { Init(data); }
    void Init(void* data, uint32_t = ~0u, uint32_t = ~0u)
    {
        words = static_cast<uint64_t*>(data);
        firstPointer = words[0] / sizeof(uint64_t);
        const uint64_t first = words[1];
        rank = uint32_t(first);
        // Without shapes, one description stands for all, and its index is their number.
        count = rank ? (firstPointer - 1) / (1 + rank) : first >> 32 ? first >> 32 : 1;
    }
    uint32_t GetSize() { return count; }
    template <class T> T* GetDataPtr(uint32_t index) { return reinterpret_cast<T*>(words[firstPointer + index]); }
    template <class T> void GetDesc(TensorDesc<T>& desc, uint32_t index)
    {
        desc.rank = rank, desc.index = index, desc.data = GetDataPtr<T>(index);
        for (uint32_t axis = 0; axis < rank; ++axis) desc.shape[axis] = words[2 + index * (1 + rank) + axis];
    }

private:
    uint64_t* words = nullptr;
    uint32_t firstPointer = 0, rank = 0, count = 0;
};
}  // namespace AscendC

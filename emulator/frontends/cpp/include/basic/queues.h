// What hands out on-chip memory: pipes, pools, queues and the plain allocator.
#pragma once
#include "basic/tensor.h"

namespace emu {
// Its Python object is made at the first use, on each core, as a global variable serves them all.
struct Owner : Object {
    const Object& Made(const char* type, Args args)
    {
        if (handle >> HANDLE_BITS != core.firstHandle >> HANDLE_BITS) handle = Make(type, args);
        return *this;
    }
};

template <class Derived> struct Queue;

template <class Derived> struct Allocator : Owner {
    template <class Que> bool InitBuffer(Que& que, Count num, Count len)
    {
        return Call(".init_buffer", {Self(), que.Self(), num, len}), true;
    }
    template <class Buf> bool InitBuffer(Buf& buf, Count len)
    {
        static_assert(!std::is_base_of_v<Queue<Buf>, Buf>, "a queue needs InitBuffer(que, buffers, bytes)");
        return Call(".init_buffer", {Self(), buf.Self(), len}), true;
    }
    template <class Pool> bool InitBufPool(Pool& pool, Count len)
    {
        return Call(".init_buf_pool", {Self(), pool.Self(), len}), true;
    }
    template <class Pool, class Shared> bool InitBufPool(Pool& pool, Count len, Shared& shared)
    {
        return Call(".init_buf_pool", {Self(), pool.Self(), len, shared.Self()}), true;
    }
    void Reset() { Call(".reset", {Self()}); }

private:
    const Object& Self() { return static_cast<Derived*>(this)->Self(); }
};

// What a queue and a TBuf offer to a pool of the user's own, which places each buffer itself.
template <class Derived> struct Placed : Owner {
    void InitStartBufHandle(uint8_t*, Count num, Count len) { Call("pools.begin", {Self(), num, len}); }
    template <class Pool> void InitBufHandle(Pool* pool, Count index, uint8_t*, Count address, Count)
    {
        Call("pools.place", {pool->Self(), Self(), index, address});
    }

protected:
    const Object& Self() { return static_cast<Derived*>(this)->Self(); }
};

template <class Derived> struct Queue : Placed<Derived> {
    template <class T> using Tensor = AscendC::LocalTensor<T>;
    using Position = AscendC::TPosition;

    template <class T> Tensor<T> AllocTensor() { return Tensor<T>::From(".alloc_tensor", {Self(), Type<T>{}}); }
    template <class T> void AllocTensor(Tensor<T>& tensor) { tensor = AllocTensor<T>(); }
    template <class T> bool EnQue(Local<T> tensor) { return Call(".enque", {Self(), tensor}), true; }
    template <Position src, Position dst, class T> bool EnQue(Local<T> tensor)
    {
        return Call(".enque", {Self(), tensor, src, dst}), true;
    }
    template <class T> Tensor<T> DeQue() { return Tensor<T>::From(".deque", {Self(), Type<T>{}}); }
    void DeQue() { DeQue<uint8_t>(); }
    template <class T> void DeQue(Tensor<T>& tensor) { tensor = DeQue<T>(); }
    template <Position src, Position dst, class T> Tensor<T> DeQue()
    {
        return Tensor<T>::From(".deque", {Self(), Type<T>{}, src, dst});
    }
    template <class T> void FreeTensor(Local<T> tensor) { Call(".free_tensor", {Self(), tensor}); }
    void FreeAllEvent() { Call(".free_all_event", {Self()}); }
    bool VacantInQue() { return Ask(".vacant_in_que", {Self()}).Int(); }
    bool HasTensorInQue() { return Ask(".has_tensor_in_que", {Self()}).Int(); }
    bool HasIdleBuffer() { return Ask(".has_idle_buffer", {Self()}).Int(); }
    int32_t GetTensorCountInQue() { return Ask(".get_tensor_count_in_que", {Self()}).Int(); }

private:
    using Placed<Derived>::Self;
};
}  // namespace emu

namespace AscendC {
using TBufHandle = uint8_t*;

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
struct TQueBind : emu::Queue<TQueBind<src, dst, depth, mask>> {
    const emu::Object& Self() { return this->Made("TQueBind", {src, dst, depth}); }
};

template <TPosition pos, int32_t depth, auto mask = 0> struct TQue : emu::Queue<TQue<pos, depth, mask>> {
    const emu::Object& Self() { return this->Made("TQue", {pos, depth}); }
};

template <TPosition pos = TPosition::VECCALC> struct TBuf : emu::Placed<TBuf<pos>> {
    const emu::Object& Self() { return this->Made("TBuf", {pos}); }
    template <class T> LocalTensor<T> Get() { return LocalTensor<T>::From(".get", {Self(), emu::Type<T>{}}); }
    template <class T> LocalTensor<T> Get(emu::Count len)
    {
        return LocalTensor<T>::From(".get", {Self(), emu::Type<T>{}, len});
    }
    template <class T> LocalTensor<T> GetWithOffset(emu::Count size, emu::Count bufOffset)
    {
        return LocalTensor<T>::From(".get_with_offset", {Self(), size, bufOffset, emu::Type<T>{}});
    }
    template <class T> LocalTensor<T> AllocTensor() { return Get<T>(); }
    template <class T> LocalTensor<T> DeQue() { return Get<T>(); }
    template <class T> void EnQue(emu::Local<T>) {}
    template <class T> void FreeTensor(emu::Local<T>) {}
};

template <TPosition pos, uint32_t bufIDSize = 4> struct TBufPool : emu::Allocator<TBufPool<pos, bufIDSize>> {
    const emu::Object& Self() { return this->Made("TBufPool", {pos, bufIDSize}); }
};

struct TPipe : emu::Allocator<TPipe> {
    TPipe()
    {
        if (emu::onCore) Self();
    }
    ~TPipe()
    {
        if (emu::onCore) emu::Call("device.end_pipe", {this});
    }
    const emu::Object& Self() { return Made("device.new_pipe", {this}); }
    void Init() { emu::Call(".init", {Self()}); }
    void Destroy() { emu::Call("device.destroy_pipe", {Self()}); }
    void DestroyWithoutPipeAll() { emu::Call("device.destroy_pipe", {Self(), false}); }
    template <class T> void InitSpmBuffer(emu::Global<T> workspace, emu::Count bytes)
    {
        emu::Call(".init_spm_buffer", {Self(), workspace, bytes});
    }
    // `size` is a number of elements, or a DataCopyParams.
    template <class T, class Size> void WriteSpmBuffer(emu::Local<T> src, const Size& size, emu::Count offset = 0)
    {
        emu::Call(".write_spm_buffer", {Self(), src, size, offset});
    }
    template <class T, class Size> void ReadSpmBuffer(emu::Local<T> dst, const Size& size, emu::Count offset = 0)
    {
        emu::Call(".read_spm_buffer", {Self(), dst, size, offset});
    }
    TEventID FetchEventID(HardEvent event) { return emu::Ask(".fetch_event_id", {Self(), event}).Int(); }
    template <HardEvent event> TEventID FetchEventID() { return FetchEventID(event); }
    template <HardEvent event> TEventID AllocEventID() { return emu::Ask(".alloc_event_id", {Self(), event}).Int(); }
    template <HardEvent event> void ReleaseEventID(TEventID id) { emu::Call(".release_event_id", {Self(), id, event}); }
    uint8_t* GetBaseAddr(int8_t pos) { return emu::Ask(".get_base_addr", {Self(), TPosition(pos)}).As<uint8_t*>(); }
};

inline TPipe* GetTPipePtr() { return emu::Ask("device.pipe_address").As<TPipe*>(); }

template <Hardware hard = Hardware::UB> class LocalMemAllocator : emu::Owner {
    const emu::Object& Self() { return Made("LocalMemAllocator", {hard}); }
    static constexpr TPosition POSITION = hard == Hardware::L1       ? TPosition::A1
                                          : hard == Hardware::L0A    ? TPosition::A2
                                          : hard == Hardware::L0B    ? TPosition::B2
                                          : hard == Hardware::L0C    ? TPosition::CO1
                                          : hard == Hardware::FIXBUF ? TPosition::C2PIPE2GM
                                          : hard == Hardware::BIAS   ? TPosition::C2
                                                                     : TPosition::VECCALC;

public:
    uint32_t GetCurAddr() { return emu::Ask(".get_cur_addr", {Self()}).Int(); }
    template <TPosition pos, class T> LocalTensor<T> Alloc(emu::Count tileSize)
    {
        return LocalTensor<T>::From(".alloc", {Self(), pos, emu::Type<T>{}, tileSize});
    }
    template <TPosition pos, class T, uint32_t tileSize> LocalTensor<T> Alloc() { return Alloc<pos, T>(tileSize); }
    template <class T, uint32_t tileSize> LocalTensor<T> Alloc() { return Alloc<POSITION, T>(tileSize); }
    template <class T> LocalTensor<T> Alloc(emu::Count tileSize) { return Alloc<POSITION, T>(tileSize); }
};
}  // namespace AscendC

using AscendC::GetTPipePtr;

// In a class of the user's: makes it a pool that TPipe::InitBufPool accepts.
#define EXTERN_IMPL_BUFPOOL(Pool, position, bufIDSize)                                            \
public:                                                                                           \
    const emu::Object& Self() { return emuPool.Self(); }                                          \
    void Init() { emuBuffers = 0; }                                                               \
    void Reset() { emuPool.Reset(), emuBuffers = 0; }                                             \
    AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }                                 \
    uint32_t GetCurAddr() { return emu::Ask("pools.next_address", {Self()}).Int(); }              \
    void SetCurAddr(uint32_t address) { emu::Call("pools.set_next_address", {Self(), address}); } \
    uint8_t GetCurBufSize() { return emuBuffers; }                                                \
    void SetCurBufSize(uint8_t count) { emuBuffers = count; }                                     \
                                                                                                  \
private:                                                                                          \
    AscendC::TBufPool<position, bufIDSize> emuPool;                                               \
    uint8_t emuBuffers = 0

// Tensors. Each is a handle and an offset, so that indexing and casting one need no call.
#pragma once
#include "basic/common.h"

namespace AscendC {
constexpr int K_MAX_SHAPE_DIM = 8;

struct ShapeInfo {
    uint8_t shapeDim = 0, originalShapeDim = 0;
    uint32_t shape[K_MAX_SHAPE_DIM] = {}, originalShape[K_MAX_SHAPE_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;

    ShapeInfo() = default;
    ShapeInfo(uint8_t dims, const uint32_t* lengths, uint8_t originalDims, const uint32_t* original, DataFormat format)
        : shapeDim(dims), originalShapeDim(originalDims), dataFormat(format)
    {
        for (int i = 0; i < dims; ++i) shape[i] = lengths[i];
        for (int i = 0; i < originalDims; ++i) originalShape[i] = original[i];
    }
    ShapeInfo(uint8_t dims, const uint32_t* lengths, DataFormat format = DataFormat::ND)
        : ShapeInfo(dims, lengths, dims, lengths, format)
    {
    }
    static void WriteFields(const void* source, int64_t)
    {
        auto& it = *static_cast<const ShapeInfo*>(source);
        const emu::Arg dims = emu::List(it.shape, it.shapeDim), old = emu::List(it.originalShape, it.originalShapeDim);
        emu::Arg::WriteStruct("ShapeInfo", "shape,originalShape,dataFormat", {dims, old, it.dataFormat});
    }
};

inline uint64_t GetShapeSize(const ShapeInfo& info) { return emu::Ask("get_shape_size", {info}).Int(); }
}  // namespace AscendC

namespace emu {
template <class Derived, class T> struct TypedTensor : Tensor {
    using PrimType = T;

    Derived operator[](int64_t index) const
    {
        Derived view = static_cast<const Derived&>(*this);
        view.offset += index * BITS<T> / 8;
        return view;
    }
    T GetValue(int64_t index) const { return Ask("device.get_value", {*this, index}).template As<T>(); }
    template <class S> void SetValue(int64_t index, S value) const { Call(".set_value", {*this, index, T(value)}); }
    void SetShapeInfo(const AscendC::ShapeInfo& info) { Change("set_shape_info", info); }
    AscendC::ShapeInfo GetShapeInfo() const
    {
        const Reply reply = Ask("device.get_shape_info", {*this});
        AscendC::ShapeInfo info;
        size_t next = 0;
        info.dataFormat = reply.As<AscendC::DataFormat>(next++);
        info.shapeDim = reply.Int(next++), info.originalShapeDim = reply.Int(next++);
        for (int i = 0; i < info.shapeDim; ++i) info.shape[i] = reply.Int(next++);
        for (int i = 0; i < info.originalShapeDim; ++i) info.originalShape[i] = reply.Int(next++);
        return info;
    }

    // The tensor that a Python call gives.
    static Derived From(const char* name, Args args)
    {
        Derived tensor;
        tensor.handle = Make(name, args, Type<T>::CODE);
        return tensor;
    }
    // Copies of a tensor are independent, so a method that changes one gives it a handle of its own.
    void Change(const char* method, Arg value)
    {
        handle = Make("device.changed", {*this, method, value}, Type<T>::CODE), offset = 0;
    }
};
}  // namespace emu

namespace AscendC {
// A place in an on-chip memory, in bytes.
struct TBuffAddr {
    uint32_t dataLen = 0, bufferAddr = 0;
    uint8_t* bufferHandle = nullptr;
    uint8_t logicPos = 0;
};

template <class T> class LocalTensor : public emu::TypedTensor<LocalTensor<T>, T> {
public:
    LocalTensor() = default;
    LocalTensor(TPosition pos, emu::Count addr, emu::Count tileSize)
    {
        *this = this->From("LocalTensor", {emu::Type<T>{}, pos, addr, tileSize});
    }
    void SetAddr(const TBuffAddr& place)
    {
        *this = LocalTensor(TPosition(place.logicPos), place.bufferAddr, place.dataLen * 8 / emu::BITS<T>);
    }
    void InitBuffer(emu::Count address, emu::Count size)
    {
        *this = LocalTensor(TPosition(GetPosition()), address, size);
    }
    template <class U> LocalTensor<U> ReinterpretCast() const
    {
        LocalTensor<U> view;
        view.handle = this->handle ? (this->handle & ~255) | emu::Type<U>::CODE : 0, view.offset = this->offset;
        return view;
    }
    template <class S> void SetAddrWithOffset(const LocalTensor<S>& src, emu::Count elements)
    {
        *this = src[elements].template ReinterpretCast<T>();
    }
    uint64_t GetPhyAddr(emu::Count index = 0) const { return emu::Ask(".get_phy_addr", {(*this)[index]}).Int(); }
    T& operator()(emu::Count index) const { return *reinterpret_cast<T*>(GetPhyAddr(index)); }
    int32_t GetPosition() const { return emu::Ask(".get_position", {*this}).Int(); }
    uint32_t GetLength() const { return emu::Ask(".get_length", {*this}).Int(); }
    uint32_t GetSize() const { return GetLength() * 8 / emu::BITS<T>; }
    void SetBufferLen(emu::Count bytes) { this->Change("set_buffer_len", bytes); }
    void SetSize(emu::Count size) { SetBufferLen(size * emu::BITS<T> / 8); }
    void SetUserTag(TTagType tag) { this->Change("set_user_tag", tag); }
    TTagType GetUserTag() const { return emu::Ask(".get_user_tag", {*this}).Int(); }
    void Print(emu::Count count) const { emu::Call(".print", {*this, count}); }
    void Print() const { Print(GetSize()); }
    template <class Expression, class = decltype(&Expression::AssignTo)> void operator=(const Expression& expression)
    {
        expression.AssignTo(*this);
    }
};

template <class T> class GlobalTensor : public emu::TypedTensor<GlobalTensor<T>, T> {
public:
    // A negative size means that none is given. -8 stays negative when it is converted to bytes, even for int4.
    void SetGlobalBuffer(T* buffer, emu::Count size = -8)
    {
        emu::DeclareType(buffer, emu::Type<T>::CODE);
        const emu::Args args = {static_cast<const volatile void*>(buffer), emu::Type<T>{}, size * emu::BITS<T> / 8};
        this->handle = emu::Make("pointers.global_tensor", args, emu::Type<T>::CODE), this->offset = 0;
    }
    T* GetPhyAddr(emu::Count index = 0) const { return emu::Ask("pointers.of", {(*this)[index]}).template As<T*>(); }
    T& operator()(emu::Count index) const { return *GetPhyAddr(index); }
    uint64_t GetSize() const { return emu::Ask(".get_size", {*this}).Int(); }
    template <CacheRwMode rwMode = CacheRwMode::RW> void SetL2CacheHint(CacheMode mode)
    {
        this->Change("set_l2_cache_hint", mode);
    }
};
}  // namespace AscendC

namespace emu {
// Short names for the declarations of calls.
template <class T> using Local = const AscendC::LocalTensor<T>&;
template <class T> using Global = const AscendC::GlobalTensor<T>&;
}  // namespace emu

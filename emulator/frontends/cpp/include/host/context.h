// What a tiling function is given. operators/host.py answers its questions.
#pragma once
#include <cmath>
#include <cstring>
#include <iostream>
#include "host/graph.h"
#include "host/platform.h"
#include "securec.h"

// Tiling code relies on the SDK's headers for these.
namespace optiling {
using std::map, std::set, std::string, std::vector;
}

namespace emu {
// Bytes that Python gives, at an address that stays. Null if there are none.
inline const void* Kept(Reply reply)
{
    if (!reply.size) return nullptr;
    void* copy = new int64_t[reply.size / 8 + 2]{};
    return reply.CopyTo(copy), copy;
}
}  // namespace emu

namespace gert {
struct StorageFormat {
    ge::Format format = ge::FORMAT_ND;
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }
};

class Tensor {
public:
    Tensor(int64_t position) : number(position)
    {
        const emu::Reply reply = emu::Ask("operator.tensor", {number});
        type = reply.As<ge::DataType>(0), format.format = reply.As<ge::Format>(1);
        for (int64_t axis = 0; axis < reply.Int(2); ++axis) shape.MutableOriginShape().AppendDim(reply.Int(3 + axis));
        shape.MutableStorageShape() = shape.GetOriginShape();
    }
    ge::DataType GetDataType() const { return type; }
    const StorageFormat& GetFormat() const { return format; }
    ge::Format GetOriginFormat() const { return format.format; }
    ge::Format GetStorageFormat() const { return format.format; }
    const StorageShape& GetShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), type); }
    const void* GetAddr() const { return data = data ? data : emu::Kept(emu::Ask("operator.contents", {number})); }
    template <class T> const T* GetData() const { return static_cast<const T*>(GetAddr()); }

private:
    int64_t number;
    ge::DataType type;
    StorageFormat format;
    StorageShape shape;
    mutable const void* data = nullptr;
};
using CompileTimeTensorDesc = Tensor;

// Its items follow it in memory.
struct ContinuousVector {
    size_t size;
    size_t GetSize() const { return size; }
    size_t GetCapacity() const { return size; }
    const void* GetData() const { return this + 1; }
};
template <class T> struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() const { return const_cast<T*>(GetData()); }
};
// Its items are the offsets of its vectors.
struct ContinuousVectorVector : TypedContinuousVector<size_t> {
    const ContinuousVector* Get(size_t index) const
    {
        return reinterpret_cast<const ContinuousVector*>(reinterpret_cast<const char*>(this) + GetData()[index]);
    }
};

struct RuntimeAttrs {
    template <class T> const T* GetAttrPointer(size_t index) const
    {
        return static_cast<const T*>(emu::Kept(emu::Ask("operator.attribute", {index})));
    }
    size_t GetAttrNum() const { return emu::Ask("operator.attribute_count").Int(); }
    auto GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    auto GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    auto GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    auto GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
    auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }
    auto GetListListInt(size_t index) const { return GetAttrPointer<ContinuousVectorVector>(index); }
};

class TilingData {
public:
    void* GetData() { return bytes.data(); }
    const void* GetData() const { return bytes.data(); }
    size_t GetCapacity() const { return 8 * bytes.size(); }
    size_t GetDataSize() const { return size; }
    void SetDataSize(size_t used) { size = used; }
    template <class T> ge::graphStatus Append(const T* items, size_t count)
    {
        if (size + count * sizeof(T) > GetCapacity()) return ge::GRAPH_FAILED;
        std::memcpy(static_cast<char*>(GetData()) + size, items, count * sizeof(T));
        return size += count * sizeof(T), ge::GRAPH_SUCCESS;
    }
    template <class T> ge::graphStatus Append(const T& item) { return Append(&item, 1); }

private:
    std::vector<int64_t> bytes = std::vector<int64_t>(1 << 14);
    size_t size = 0;
};

// The tensors that were given for one input or output of the definition.
struct AnchorInstanceInfo {
    size_t start, count;
    size_t GetInstanceNum() const { return count; }
    size_t GetInstanceStart() const { return start; }
};

// An input's plain index counts the tensors that were given. Its IR index is its place in the definition.
class ExtendedKernelContext {
protected:
    struct Side {
        std::vector<Tensor> tensors;
        std::vector<AnchorInstanceInfo> anchors;
        const AnchorInstanceInfo* Anchor(size_t index) const
        {
            return index < anchors.size() ? &anchors[index] : nullptr;
        }
        const Tensor* At(size_t index) const { return index < tensors.size() ? &tensors[index] : nullptr; }
        const Tensor* At(size_t index, size_t item) const
        {
            return Anchor(index) && item < anchors[index].count ? At(anchors[index].start + item) : nullptr;
        }
    } inputs, outputs;
    std::string name;
    RuntimeAttrs attrs;
    fe::PlatFormInfos platform;

public:
    explicit ExtendedKernelContext(const std::string& type) : name(type)
    {
        int64_t number = 0;
        for (Side* side : {&inputs, &outputs}) {
            const emu::Reply reply = emu::Ask("operator.counts", {side == &outputs});
            for (size_t index = 0, start = 0; index < size_t(reply.Int(0)); start += reply.Int(++index)) {
                side->anchors.push_back({start, size_t(reply.Int(index + 1))});
            }
            for (const auto& anchor : side->anchors) {
                for (size_t i = 0; i < anchor.count; ++i) side->tensors.emplace_back(number++);
            }
        }
    }
    const char* GetNodeName() const { return name.c_str(); }
    const char* GetNodeType() const { return name.c_str(); }
    const RuntimeAttrs* GetAttrs() const { return &attrs; }
    fe::PlatFormInfos* GetPlatformInfo() const { return const_cast<fe::PlatFormInfos*>(&platform); }
    const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return inputs.tensors.size(); }
    size_t GetComputeNodeOutputNum() const { return outputs.tensors.size(); }
    size_t GetInputsNum() const { return inputs.tensors.size(); }
    size_t GetOutputsNum() const { return outputs.tensors.size(); }
    size_t GetIrInputsNum() const { return inputs.anchors.size(); }
    size_t GetIrOutputsNum() const { return outputs.anchors.size(); }
    auto GetIrInputInstanceInfo(size_t index) const { return inputs.Anchor(index); }
    auto GetIrOutputInstanceInfo(size_t index) const { return outputs.Anchor(index); }
    auto GetInputInstanceInfo(size_t index) const { return inputs.Anchor(index); }
    auto GetOutputInstanceInfo(size_t index) const { return outputs.Anchor(index); }

// One way to get something of a tensor, for each way to name the tensor.
#define EMU_GETTERS(What, of)                                                           \
    auto GetInput##What(size_t index) const { return of(inputs.At(index)); }            \
    auto GetOutput##What(size_t index) const { return of(outputs.At(index)); }          \
    auto GetRequiredInput##What(size_t index) const { return of(inputs.At(index, 0)); } \
    auto GetOptionalInput##What(size_t index) const { return of(inputs.At(index, 0)); } \
    auto GetDynamicInput##What(size_t index, size_t item) const { return of(inputs.At(index, item)); }
    EMU_GETTERS(Desc, )
    EMU_GETTERS(Tensor, )
};
using ComputeNodeInfo = ExtendedKernelContext;

struct TilingParseContext : ExtendedKernelContext {
    using ExtendedKernelContext::ExtendedKernelContext;
    void* compileInfo = nullptr;
    template <class T> T* GetCompiledInfo() { return static_cast<T*>(compileInfo); }
    const char* GetCompiledJson() const { return "{}"; }
};

class TilingContext : public ExtendedKernelContext {
    static const StorageShape* ShapeOf(const Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }

public:
    TilingContext(const std::string& type, const void* parsed) : ExtendedKernelContext(type), compileInfo(parsed) {}
    EMU_GETTERS(Shape, ShapeOf)
    template <class T = void> const T* GetCompileInfo() const { return static_cast<const T*>(compileInfo); }
    int32_t GetDeterministic() const { return 0; }

    ge::graphStatus SetBlockDim(uint32_t count) { return blocks = count, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimdNumBlocks(uint32_t count) { return SetBlockDim(count); }
    uint32_t GetBlockDim() const { return blocks; }
    ge::graphStatus SetTilingKey(uint64_t value) { return key = value, ge::GRAPH_SUCCESS; }
    uint64_t GetTilingKey() const { return key; }
    TilingData* GetRawTilingData() { return &data; }
    template <class T> T* GetTilingData()
    {
        return sizeof(T) > data.GetCapacity() ? nullptr
                                              : (data.SetDataSize(sizeof(T)), static_cast<T*>(data.GetData()));
    }
    size_t* GetWorkspaceSizes(size_t count)
    {
        return count > std::size(workspaces) ? nullptr : (used = count, workspaces);
    }
    size_t GetWorkspaceNum() const { return used; }
    // These change nothing in the emulator.
    ge::graphStatus SetScheduleMode(uint32_t) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetLocalMemorySize(uint32_t) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetNeedAtomic(bool) { return ge::GRAPH_SUCCESS; }
    ge::graphStatus SetAicpuBlockDim(uint32_t) { return ge::GRAPH_SUCCESS; }

private:
    const void* compileInfo;
    uint32_t blocks = 0;
    uint64_t key = 0;
    TilingData data;
    size_t workspaces[16] = {}, used = 0;
};

// A script gives the outputs, so the functions that infer them are compiled and never called.
class InferShapeContext : public ExtendedKernelContext {
    static Shape* ShapeOf(const Tensor* tensor) { return const_cast<Shape*>(&tensor->GetOriginShape()); }

public:
    EMU_GETTERS(Shape, ShapeOf)
};

class InferDataTypeContext : public ExtendedKernelContext {
    static ge::DataType TypeOf(const Tensor* tensor) { return tensor->GetDataType(); }

public:
    EMU_GETTERS(DataType, TypeOf)
    ge::graphStatus SetOutputDataType(size_t, ge::DataType) { return ge::GRAPH_SUCCESS; }
};

template <class T> struct Range {
    T *least, *most;
    T* GetMin() const { return least; }
    T* GetMax() const { return most; }
    void SetMin(T* value) { least = value; }
    void SetMax(T* value) { most = value; }
};

class InferShapeRangeContext : public ExtendedKernelContext {
    static Range<Shape>* RangeOf(const Tensor*) { return nullptr; }

public:
    EMU_GETTERS(ShapeRange, RangeOf)
};
}  // namespace gert

// Types, formats and shapes, as host code names them.
#pragma once
#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <vector>
#include "emu/bridge.h"
#include "generated/graph_enums.h"

namespace ge {
using char_t = char;
using float32_t = float;
using graphStatus = uint32_t;
using Status = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, SUCCESS = 0, GRAPH_FAILED = ~0u, FAILED = ~0u;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649, PARAM_INVALID = 1343225857;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;
constexpr int32_t kDataTypeSizeBitOffset = 1000;

// A type of less than a byte gives its bits, plus the offset.
inline int GetSizeByDataType(DataType type)
{
    const int bits = BitsOf(type);
    return !bits ? -1 : bits % 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}
inline int64_t GetSizeInBytes(int64_t count, DataType type) { return (count * BitsOf(type) + 7) / 8; }
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }

struct AscendString {
    std::string text;
    AscendString(const char* given = "") : text(given) {}
    const char* GetString() const { return text.c_str(); }
    size_t GetLength() const { return text.size(); }
    bool operator==(const AscendString& other) const { return text == other.text; }
};

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t& length) { return length = GetSizeInBytes(1, type); }
    static std::string DataTypeToSerialString(DataType type) { return NameOf(type); }
    static std::string FormatToSerialString(Format format) { return NameOf(format); }
    static AscendString DataTypeToAscendString(DataType type) { return NameOf(type); }
    static AscendString FormatToAscendString(Format format) { return NameOf(format); }
};

class Shape {
public:
    Shape() = default;
    Shape(const std::vector<int64_t>& given) : dims(given) {}
    size_t GetDimNum() const { return dims.size(); }
    int64_t GetDim(size_t axis) const { return axis < dims.size() ? dims[axis] : 0; }
    graphStatus SetDim(size_t axis, int64_t size) { return axis < dims.size() ? dims[axis] = size, 0 : GRAPH_FAILED; }
    std::vector<int64_t> GetDims() const { return dims; }
    int64_t GetShapeSize() const
    {
        return std::accumulate(dims.begin(), dims.end(), int64_t(!dims.empty()), std::multiplies<>());
    }

private:
    std::vector<int64_t> dims;
};

class Operator;
}  // namespace ge

namespace gert {
class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;
    Shape() = default;
    Shape(std::initializer_list<int64_t> given)
    {
        for (int64_t size : given) AppendDim(size);
    }
    size_t GetDimNum() const { return rank; }
    void SetDimNum(size_t count) { rank = std::min(count, kMaxDimNum); }
    int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims[axis] : kInvalidDimValue; }
    void SetDim(size_t axis, int64_t size)
    {
        if (axis < kMaxDimNum) dims[axis] = size, rank = std::max(rank, axis + 1);
    }
    Shape& AppendDim(int64_t size) { return SetDim(rank, size), *this; }
    const int64_t& operator[](size_t axis) const { return dims[axis]; }
    int64_t& operator[](size_t axis) { return dims[axis]; }
    bool IsScalar() const { return !rank; }
    void SetScalar() { rank = 0; }
    int64_t GetShapeSize() const { return std::accumulate(dims, dims + rank, int64_t(1), std::multiplies<>()); }
    bool operator==(const Shape& other) const
    {
        return std::equal(dims, dims + rank, other.dims, other.dims + other.rank);
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    size_t rank = 0;
    int64_t dims[kMaxDimNum] = {};
};

class StorageShape {
public:
    StorageShape() = default;
    StorageShape(std::initializer_list<int64_t> original, std::initializer_list<int64_t> stored)
        : origin(original), storage(stored)
    {
    }
    const Shape& GetOriginShape() const { return origin; }
    const Shape& GetStorageShape() const { return storage; }
    const Shape& GetShape() const { return origin; }
    Shape& MutableOriginShape() { return origin; }
    Shape& MutableStorageShape() { return storage; }
    bool operator==(const StorageShape& other) const { return origin == other.origin && storage == other.storage; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin, storage;
};
}  // namespace gert

// Shapes and strides as tuples. They are plain C++, and make no call.
#pragma once
#include <array>
#include "basic/common.h"

namespace AscendC {
template <class... T> using Shape = std::tuple<T...>;
template <class... T> using Stride = std::tuple<T...>;
template <class... T> using Coord = std::tuple<T...>;
template <class... T> constexpr Shape<T...> MakeShape(const T&... lengths) { return {lengths...}; }
template <class... T> constexpr Stride<T...> MakeStride(const T&... strides) { return {strides...}; }
template <class... T> constexpr Coord<T...> MakeCoord(const T&... places) { return {places...}; }

template <class Lengths, class Strides> struct Layout {
    static constexpr size_t rank = std::tuple_size_v<Lengths>;
    Lengths shape;
    Strides stride;
    template <class Place> constexpr int64_t operator()(const Place& place) const
    {
        return Offset(place, std::make_index_sequence<rank>());
    }
    template <class Place, size_t... axes>
    constexpr int64_t Offset(const Place& place, std::index_sequence<axes...>) const
    {
        return (0 + ... + (int64_t(std::get<axes>(place)) * std::get<axes>(stride)));
    }
    constexpr const Lengths& GetShape() const { return shape; }
    constexpr const Strides& GetStride() const { return stride; }
};
template <class Lengths, class Strides>
constexpr Layout<Lengths, Strides> MakeLayout(const Lengths& shape, const Strides& stride)
{
    return {shape, stride};
}
template <class Place, class Lengths, class Strides>
constexpr int64_t Crd2Idx(const Place& place, const Layout<Lengths, Strides>& layout)
{
    return layout(place);
}
}  // namespace AscendC

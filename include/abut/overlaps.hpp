// The exact test of one pair. It honours `touching` and `margin`, and throws Error for bad input.
#pragma once

#include <cstddef>

#include <abut/detail/export.h>
#include <abut/options.hpp>
#include <abut/shapes.hpp>

namespace abut {

template <std::size_t D, class T>
[[nodiscard]] ABUT_API bool overlaps(const Box<D, T>& a, const Box<D, T>& b, const Options& options = {});

template <std::size_t D, class T>
[[nodiscard]] ABUT_API bool overlaps(const Sphere<D, T>& a, const Sphere<D, T>& b,
                                     const Options& options = {});

template <std::size_t D, class T>
[[nodiscard]] ABUT_API bool overlaps(const Sphere<D, T>& a, const Box<D, T>& b, const Options& options = {});

template <std::size_t D, class T>
[[nodiscard]] ABUT_API bool overlaps(const Box<D, T>& a, const Sphere<D, T>& b, const Options& options = {});

}  // namespace abut

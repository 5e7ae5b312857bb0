// The plain double loop that every answer is checked against. It shares no code with the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <ostream>
#include <vector>

#include <abut/options.hpp>
#include <abut/pair.hpp>
#include <abut/shapes.hpp>

namespace abut {

inline void PrintTo(const Pair& pair, std::ostream* out) { *out << '(' << pair.a << ',' << pair.b << ')'; }

namespace reference {

inline bool reaches(double low, double high, const Options& options) {
  return options.touching ? low <= high : low < high;
}

template <std::size_t D, class T>
double lower(const Box<D, T>& box, std::size_t d, const Options& options) {
  return static_cast<T>(double{box.min[d]} - options.margin);
}

template <std::size_t D, class T>
double upper(const Box<D, T>& box, std::size_t d, const Options& options) {
  return static_cast<T>(double{box.max[d]} + options.margin);
}

template <std::size_t D, class T>
bool overlap(const Box<D, T>& a, const Box<D, T>& b, const Options& options) {
  for (std::size_t d = 0; d < D; ++d) {
    if (!reaches(lower(a, d, options), upper(b, d, options), options)) return false;
    if (!reaches(lower(b, d, options), upper(a, d, options), options)) return false;
  }
  return true;
}

template <std::size_t D, class T>
bool overlap(const Sphere<D, T>& a, const Sphere<D, T>& b, const Options& options) {
  double sum = 0;
  for (std::size_t d = 0; d < D; ++d) {
    const double gap = double{a.center[d]} - double{b.center[d]};
    sum += gap * gap;
  }
  const double radii = (double{a.radius} + options.margin) + (double{b.radius} + options.margin);
  return reaches(sum, radii * radii, options);
}

template <std::size_t D, class T>
bool overlap(const Sphere<D, T>& sphere, const Box<D, T>& box, const Options& options) {
  double sum = 0;
  for (std::size_t d = 0; d < D; ++d) {
    const double x = sphere.center[d], low = lower(box, d, options), high = upper(box, d, options);
    const double gap = x < low ? low - x : x > high ? x - high : 0;
    sum += gap * gap;
  }
  const double radius = double{sphere.radius} + options.margin;
  return reaches(sum, radius * radius, options);
}

template <std::size_t D, class T>
bool overlap(const Box<D, T>& box, const Sphere<D, T>& sphere, const Options& options) {
  return overlap(sphere, box, options);
}

/// In ascending order.
template <class Shape>
std::vector<Pair> pairs(const std::vector<Shape>& shapes, const Options& options = {}) {
  std::vector<Pair> found;
  for (std::uint32_t a = 0; a < shapes.size(); ++a)
    for (std::uint32_t b = a + 1; b < shapes.size(); ++b)
      if (overlap(shapes[a], shapes[b], options)) found.push_back({a, b});
  return found;
}

template <class A, class B>
std::vector<Pair> pairs(const std::vector<A>& first, const std::vector<B>& second,
                        const Options& options = {}) {
  std::vector<Pair> found;
  for (std::uint32_t a = 0; a < first.size(); ++a)
    for (std::uint32_t b = 0; b < second.size(); ++b)
      if (overlap(first[a], second[b], options)) found.push_back({a, b});
  return found;
}

}  // namespace reference
}  // namespace abut

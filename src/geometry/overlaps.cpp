#include <abut/overlaps.hpp>

#include "geometry/predicates.hpp"
#include "geometry/validation.hpp"
#include "support/instantiate.hpp"
#include "support/keep_denormals.hpp"

namespace abut {
namespace {

template <class A, class B>
bool checked_overlap(const A& a, const B& b, const Options& options) {
  const detail::KeepDenormals keep;
  detail::require_valid(options);
  detail::require_valid(a, 0);
  detail::require_valid(b, 1);
  return detail::OverlapRule{options.touching, options.margin}(a, b);
}

}  // namespace

template <std::size_t D, class T>
bool overlaps(const Box<D, T>& a, const Box<D, T>& b, const Options& options) {
  return checked_overlap(a, b, options);
}

template <std::size_t D, class T>
bool overlaps(const Sphere<D, T>& a, const Sphere<D, T>& b, const Options& options) {
  return checked_overlap(a, b, options);
}

template <std::size_t D, class T>
bool overlaps(const Sphere<D, T>& a, const Box<D, T>& b, const Options& options) {
  return checked_overlap(a, b, options);
}

template <std::size_t D, class T>
bool overlaps(const Box<D, T>& a, const Sphere<D, T>& b, const Options& options) {
  return checked_overlap(a, b, options);
}

#define ABUT_INSTANTIATE(D, T)                                                      \
  template bool overlaps(const Box<D, T>&, const Box<D, T>&, const Options&);       \
  template bool overlaps(const Sphere<D, T>&, const Sphere<D, T>&, const Options&); \
  template bool overlaps(const Sphere<D, T>&, const Box<D, T>&, const Options&);    \
  template bool overlaps(const Box<D, T>&, const Sphere<D, T>&, const Options&);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut

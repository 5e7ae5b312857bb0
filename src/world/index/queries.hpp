#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <abut/detail/function_ref.hpp>
#include <abut/filter.hpp>
#include <abut/world.hpp>

#include "support/keep_denormals.hpp"
#include "world/core.hpp"

namespace abut::detail {

/// Throws the Error for one coordinate of a vector, as in "delta.y is NaN".
[[noreturn]] void reject_coordinate(const char* name, std::size_t axis, double value);

template <std::size_t D, class T>
void require_finite(const std::array<T, D>& vector, const char* name) {
  for (std::size_t d = 0; d < D; ++d)
    if (!std::isfinite(vector[d])) reject_coordinate(name, d, vector[d]);
}

template <std::size_t D, class T>
Box<D, T> point_box(const std::array<T, D>& point, const char* name) {
  require_finite(point, name);
  return {point, point};
}

/// Answers one query: the index proposes objects, and the exact geometry has the last word.
template <std::size_t D, class T>
class Queries {
public:
  using Vec = std::array<T, D>;
  using Hit = typename World<D, T>::Hit;
  using Neighbor = typename World<D, T>::Neighbor;
  using Visitor = FunctionRef<bool(Id, std::uint64_t)>;

  /// A null `core` is an empty world. The arguments must outlast the query.
  Queries(const std::shared_ptr<WorldCore<D, T>>& core, const Options& options, const QueryFilter& filter);

  void visit_all(Visitor visitor);
  template <class Shape>
  void visit(const Shape& shape, Visitor visitor);
  template <class Shape>
  void visit_each(const Shape& shape, Visitor visitor);
  template <class Shape>
  void visit_hits(const Shape& shape, const Vec& delta, FunctionRef<T(const Hit&)> on_hit);
  template <class Shape>
  [[nodiscard]] std::optional<Hit> first_hit(const Shape& shape, const Vec& delta);
  template <class Shape>
  [[nodiscard]] std::vector<Hit> all_hits(const Shape& shape, const Vec& delta);
  [[nodiscard]] std::vector<Neighbor> nearest(const Vec& point, std::size_t k);

  /// How many objects the casts and `nearest` have looked at.
  [[nodiscard]] std::size_t tests() const { return tests_; }

private:
  using Tree = TreeView<D, T>;

  [[nodiscard]] std::optional<QueryTrees<D, T>> trees() const;
  void walk_or_scan(const std::optional<QueryTrees<D, T>>& trees, auto walk);
  auto call_back(auto callback, const auto&... arguments);
  template <class Shape>
  void walk_overlaps(const Shape& shape, auto take_leaf);
  template <class Shape>
  [[nodiscard]] std::optional<Hit> hit_on(Slot slot, const Box<D, T>& search_box, const Shape& shape,
                                          const Vec& delta);
  template <class Shape>
  void cast_through(const Shape& shape, const Vec& delta, auto on_hit,
                    FunctionRef<bool(const Summary&)> loses_ties);
  [[nodiscard]] T distance_to(Slot slot, const Box<D, T>& search_box, const Vec& point);

  [[nodiscard]] const Objects<D, T>& objects() const { return core_->objects(); }
  [[nodiscard]] bool is_stale(Slot slot) const { return stale_ && stale_->contains(slot); }
  [[nodiscard]] bool sees(Slot slot) const {
    if (slot == ignored_ || is_stale(slot)) return false;
    if (!mask_) return true;
    const PairFilter& filter = objects().now.filters[slot];
    return (filter.category & *mask_) != 0 && (ignored_group_ == 0 || filter.group != ignored_group_);
  }

  KeepDenormals keep_;

  // From the first callback on, the World may be gone, and these two with it.
  const std::shared_ptr<WorldCore<D, T>>& worlds_core_;
  const Options& options_;
  std::shared_ptr<WorldCore<D, T>> kept_core_;

  WorldCore<D, T>* core_;
  bool touching_, skip_leaving_;
  CategoryMask mask_;  // unset if no filter need be looked at
  std::uint32_t ignored_group_;
  Slot ignored_ = ~Slot{0};
  const SlotSet* stale_ = nullptr;  // in the tree that is being walked
  std::size_t tests_ = 0;
};

}  // namespace abut::detail

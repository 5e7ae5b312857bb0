// The C functions of Tree.
#include <cstddef>
#include <memory>
#include <variant>

#include <abut/abut.h>
#include <abut/tree.hpp>

#include "c_api/boundary.hpp"
#include "c_api/options.hpp"
#include "c_api/queries.hpp"
#include "c_api/shapes.hpp"

using namespace abut;
using namespace abut::c_api;

struct abut_tree {
  OwnedOptions owned;
  std::variant<Tree<2>, Tree<3>> tree;
};

namespace {

static_assert(ABUT_NO_SHAPE == Tree<2>::no_index);

/// Makes a handle, whose empty Tree<2> or Tree<3> `build(tree, options)` then replaces.
abut_status create_tree(int dimensions, const abut_options* options, abut_tree** tree, abut_error* error,
                        auto build) {
  return guarded(error, [&] {
    required(tree, "tree") = nullptr;
    auto made = std::make_unique<abut_tree>(abut_tree{OwnedOptions(options), {}});
    if (!is_2d(dimensions)) made->tree = Tree<3>();
    std::visit([&](auto& any) { build(any, made->owned.options); }, made->tree);
    *tree = made.release();
  });
}

/// Runs `action` on the Tree<2> or Tree<3> behind the handle, and reports whatever it throws.
abut_status with_tree(const abut_tree* handle, abut_error* error, auto action) {
  return guarded(error, [&] { std::visit(action, required(handle, "tree").tree); });
}

}  // namespace

abut_status abut_tree_create(int dimensions, const abut_shapes* shapes, const abut_options* options,
                             abut_tree** tree, abut_error* error) {
  return create_tree(
      dimensions, options, tree, error, [&]<std::size_t D>(Tree<D>& any, const Options& given) {
        ShapeReader().visit<D>(required(shapes, "shapes"), [&](auto list) { any = Tree<D>(list, given); });
      });
}

abut_status abut_tree_create_from_points(int dimensions, const float* points, size_t count, size_t stride,
                                         const abut_options* options, abut_tree** tree, abut_error* error) {
  return create_tree(dimensions, options, tree, error,
                     [&]<std::size_t D>(Tree<D>& any, const Options& given) {
                       const abut_shapes list{ABUT_BOX, points, count, stride};
                       any = Tree<D>(ShapeReader().span_of<typename Tree<D>::Vec>(list, "points"), given);
                     });
}

void abut_tree_destroy(abut_tree* tree) { delete tree; }

size_t abut_tree_size(const abut_tree* tree) {
  return tree ? std::visit([](const auto& any) { return any.size(); }, tree->tree) : 0;
}

size_t abut_tree_bytes(const abut_tree* tree) {
  return tree ? std::visit([](const auto& any) { return any.bytes(); }, tree->tree) : 0;
}

abut_status abut_tree_query_each(const abut_tree* tree, abut_kind kind, const float* shape,
                                 abut_tree_visitor visitor, void* context, abut_error* error) {
  return with_tree(tree, error, queries::query_each(kind, shape, visitor, context));
}

abut_status abut_tree_query_planes(const abut_tree* tree, const float* planes, size_t count,
                                   abut_tree_visitor visitor, void* context, abut_error* error) {
  return with_tree(tree, error, queries::query_planes(planes, count, visitor, context));
}

abut_status abut_tree_raycast(const abut_tree* tree, const float* origin, const float* delta,
                              abut_tree_hit* hit, abut_error* error) {
  return with_tree(tree, error, queries::cast(queries::Ray{origin, delta}, hit));
}

abut_status abut_tree_cast(const abut_tree* tree, abut_kind kind, const float* shape, const float* delta,
                           abut_tree_hit* hit, abut_error* error) {
  return with_tree(tree, error, queries::cast(queries::Sweep{kind, shape, delta}, hit));
}

abut_status abut_tree_raycast_any(const abut_tree* tree, const float* origin, const float* delta,
                                  bool* blocked, abut_error* error) {
  return with_tree(tree, error, queries::raycast_any(origin, delta, blocked));
}

abut_status abut_tree_raycast_all(const abut_tree* tree, const float* origin, const float* delta,
                                  abut_tree_hit* hits, size_t capacity, size_t* count, abut_error* error) {
  return with_tree(tree, error, queries::cast_all(queries::Ray{origin, delta}, hits, capacity, count));
}

abut_status abut_tree_cast_all(const abut_tree* tree, abut_kind kind, const float* shape, const float* delta,
                               abut_tree_hit* hits, size_t capacity, size_t* count, abut_error* error) {
  return with_tree(tree, error, queries::cast_all(queries::Sweep{kind, shape, delta}, hits, capacity, count));
}

abut_status abut_tree_raycast_each(const abut_tree* tree, const float* origin, const float* delta,
                                   abut_tree_on_hit on_hit, void* context, abut_error* error) {
  return with_tree(tree, error, queries::cast_each(queries::Ray{origin, delta}, on_hit, context));
}

abut_status abut_tree_cast_each(const abut_tree* tree, abut_kind kind, const float* shape, const float* delta,
                                abut_tree_on_hit on_hit, void* context, abut_error* error) {
  return with_tree(tree, error, queries::cast_each(queries::Sweep{kind, shape, delta}, on_hit, context));
}

abut_status abut_tree_nearest(const abut_tree* tree, const float* point, abut_tree_neighbor* neighbors,
                              size_t k, size_t* count, abut_error* error) {
  return abut_tree_nearest_within(tree, point, Tree<2>::no_limit, neighbors, k, count, error);
}

abut_status abut_tree_nearest_within(const abut_tree* tree, const float* point, float max_distance,
                                     abut_tree_neighbor* neighbors, size_t k, size_t* count,
                                     abut_error* error) {
  return with_tree(tree, error, queries::nearest(point, max_distance, neighbors, k, count));
}

abut_status abut_tree_nearest_each(const abut_tree* tree, const float* point,
                                   abut_tree_on_neighbor on_neighbor, void* context, abut_error* error) {
  return with_tree(tree, error, queries::nearest_each(point, on_neighbor, context));
}

abut_status abut_tree_query_many(const abut_tree* tree, const abut_shapes* shapes, abut_pair* pairs,
                                 size_t capacity, size_t* count, abut_error* error) {
  return with_tree(tree, error, queries::query_many(shapes, pairs, capacity, count, "pairs"));
}

abut_status abut_tree_raycast_many(const abut_tree* tree, const float* origins, const float* deltas,
                                   size_t count, abut_tree_hit* hits, abut_error* error) {
  return with_tree(tree, error, queries::raycast_many(origins, deltas, count, hits));
}

abut_status abut_tree_cast_many(const abut_tree* tree, const abut_shapes* shapes, const float* deltas,
                                abut_tree_hit* hits, abut_error* error) {
  return with_tree(tree, error, queries::cast_many(shapes, deltas, hits));
}

abut_status abut_tree_raycast_any_many(const abut_tree* tree, const float* origins, const float* deltas,
                                       size_t count, bool* blocked, abut_error* error) {
  return with_tree(tree, error, queries::raycast_any_many(origins, deltas, count, blocked));
}

abut_status abut_tree_nearest_many(const abut_tree* tree, const float* points, size_t count,
                                   float max_distance, abut_tree_neighbor* neighbors, size_t k,
                                   abut_error* error) {
  return with_tree(tree, error, queries::nearest_many(points, count, max_distance, neighbors, k));
}

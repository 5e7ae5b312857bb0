/* The tree, and the calls that it shares with the world, from C99 on small inputs whose answers are known. */
#include <abut/abut.h>

#include <math.h>

#include "check.h"

/* Three unit squares along x, and one above the first. */
static const float squares[] = {0, 0, 1, 1, /**/ 4, 0, 5, 1, /**/ 8, 0, 9, 1, /**/ 0, 4, 1, 5};
static const abut_shapes square_list = {ABUT_BOX, squares, 4, 0};
static const uint64_t users[] = {0, 1, 2, 3};

static const float left[] = {-2, 0.5F}, across[] = {16, 0}, up[] = {0, 16};
static const float origins[] = {-2, 0.5F, /**/ -2, 3, /**/ 0.5F, 2},
                   deltas[] = {16, 0, /**/ 16, 0, /**/ 0, 8};
static const float balls[] = {4.5F, 1.25F, 0.5F, /**/ 20, 20, 1, /**/ 0.5F, 2.5F, 1.5F};
static const abut_shapes ball_list = {ABUT_SPHERE, balls, 3, 0};
static const float strip[] = {-1, 0, -2, /**/ 2, 0, 16}; /* 2 <= x <= 8 */

/* These note what they are given as bits of the context. */
static bool note_index(void* bits, uint32_t index) {
  *(unsigned*)bits |= 1U << index;
  return true;
}

static bool note_user(void* bits, abut_id id, uint64_t user) {
  CHECK(id != 0);
  return note_index(bits, (uint32_t)user);
}

static float note_hit(void* bits, const abut_tree_hit* hit) {
  if (hit->t <= 0.5F) note_index(bits, hit->index);
  return 0.5F;
}

static float note_tree_neighbor(void* bits, const abut_tree_neighbor* neighbor) {
  if (neighbor->distance <= 6) note_index(bits, neighbor->index);
  return 6;
}

static float note_neighbor(void* bits, const abut_neighbor* neighbor) {
  if (neighbor->distance <= 6) note_index(bits, (uint32_t)neighbor->user);
  return 6;
}

static void a_tree_answers_one_query(const abut_tree* tree) {
  unsigned overlapped = 0, culled = 0, on_ray = 0, swept = 0, near = 0;
  abut_tree_hit hit, hits[2];
  abut_tree_neighbor neighbors[8];
  size_t count;
  bool blocked;

  CHECK_OK(abut_tree_query_each(tree, ABUT_SPHERE, balls + 6, note_index, &overlapped, &error));
  CHECK_OK(abut_tree_query_planes(tree, strip, 2, note_index, &culled, &error));
  CHECK_OK(abut_tree_raycast_each(tree, left, across, note_hit, &on_ray, &error));
  CHECK_OK(abut_tree_cast_each(tree, ABUT_BOX, squares, up, note_hit, &swept, &error));
  CHECK_OK(abut_tree_nearest_each(tree, left, note_tree_neighbor, &near, &error));
  CHECK(overlapped == 9 && culled == 6 && on_ray == 3 && swept == 9 && near == 11);

  CHECK_OK(abut_tree_raycast(tree, left, across, &hit, &error));
  CHECK(hit.index == 0 && hit.t == 0.125F && hit.normal[0] == -1 && hit.normal[2] == 0 && hit.depth == 0);
  CHECK_OK(abut_tree_raycast(tree, left, up, &hit, &error));
  CHECK(hit.index == ABUT_NO_SHAPE);
  CHECK_OK(abut_tree_cast(tree, ABUT_SPHERE, balls, up, &hit, &error));
  CHECK(hit.index == 1 && hit.t == 0 && hit.normal[1] == 1 && hit.depth == 0.25F);
  CHECK_OK(abut_tree_raycast_any(tree, left, across, &blocked, &error));
  CHECK(blocked);
  CHECK_OK(abut_tree_raycast_all(tree, left, across, hits, 2, &count, &error));
  CHECK(count == 3 && hits[1].index == 1 && hits[1].t == 0.375F);
  CHECK_OK(abut_tree_cast_all(tree, ABUT_BOX, squares, up, hits, 2, &count, &error));
  CHECK(count == 2 && hits[1].index == 3 && hits[1].t == 0.1875F);

  CHECK_OK(abut_tree_nearest(tree, left, neighbors, 8, &count, &error));
  CHECK(count == 4 && neighbors[0].index == 0 && neighbors[3].index == 2 && neighbors[3].distance == 10);
  CHECK_OK(abut_tree_nearest_within(tree, left, 2, neighbors, 8, &count, &error));
  CHECK(count == 1 && neighbors[0].distance == 2);
}

static void a_tree_answers_many_queries(const abut_tree* tree) {
  abut_pair pairs[4];
  abut_tree_hit hits[3];
  abut_tree_neighbor neighbors[6];
  bool blocked[3];
  size_t count;

  CHECK_OK(abut_tree_query_many(tree, &ball_list, pairs, 4, &count, &error));
  CHECK(count == 3 && pairs[0].a == 0 && pairs[0].b == 1 && pairs[2].a == 2 && pairs[2].b == 3);
  CHECK_OK(abut_tree_raycast_many(tree, origins, deltas, 3, hits, &error));
  CHECK(hits[0].index == 0 && hits[1].index == ABUT_NO_SHAPE && hits[2].index == 3 && hits[2].t == 0.25F);
  CHECK_OK(abut_tree_cast_many(tree, &ball_list, deltas, hits, &error));
  CHECK(hits[0].index == 1 && hits[0].depth == 0.25F && hits[1].index == ABUT_NO_SHAPE);
  CHECK_OK(abut_tree_raycast_any_many(tree, origins, deltas, 3, blocked, &error));
  CHECK(blocked[0] && !blocked[1] && blocked[2]);
  CHECK_OK(abut_tree_nearest_many(tree, origins, 3, 2, neighbors, 2, &error));
  CHECK(neighbors[0].index == 0 && neighbors[1].index == ABUT_NO_SHAPE && neighbors[1].distance == INFINITY);
  CHECK(neighbors[4].index == 0 && neighbors[5].index == 3 && neighbors[5].distance == 2);
  CHECK_OK(abut_tree_raycast_many(tree, NULL, NULL, 0, NULL, &error));
}

static void a_tree_names_bad_input(const abut_tree* tree) {
  const float bad[] = {0, 0, 1, 1, /**/ 0, NAN, 1, 1};
  const abut_shapes bad_list = {ABUT_BOX, bad, 2, 0};
  abut_tree* none = NULL;
  abut_tree_hit hits[3] = {{7, 0, {0}, 0}};
  abut_tree_neighbor neighbor;
  size_t count;

  CHECK_FAILS(abut_tree_create(2, &bad_list, NULL, &none, &error), ABUT_BAD_SHAPE, "box 1: min.y is NaN");
  CHECK(none == NULL && error.index == 1 && abut_tree_size(none) == 0);
  CHECK_FAILS(abut_tree_create(4, &square_list, NULL, &none, &error), ABUT_BAD_ARGUMENT, "dimensions (4)");
  CHECK_FAILS(abut_tree_create_from_points(2, bad, 4, 0, NULL, &none, &error), ABUT_BAD_SHAPE, "point 2");
  CHECK_FAILS(abut_tree_create_from_points(2, NULL, 4, 0, NULL, &none, &error), ABUT_BAD_ARGUMENT, "points");
  CHECK_FAILS(abut_tree_raycast_many(tree, bad, deltas, 3, hits, &error), ABUT_BAD_SHAPE, "origin 2");
  CHECK(error.index == 2 && hits[0].index == 7);
  CHECK_FAILS(abut_tree_raycast_many(tree, origins, deltas, 3, NULL, &error), ABUT_BAD_ARGUMENT, "hits");
  CHECK_FAILS(abut_tree_raycast(NULL, left, up, hits, &error), ABUT_BAD_ARGUMENT, "tree must not be NULL");
  CHECK_FAILS(abut_tree_raycast(tree, bad + 4, up, hits, &error), ABUT_BAD_SHAPE, "origin: y is NaN");
  CHECK_FAILS(abut_tree_query_planes(tree, strip, 2, NULL, NULL, &error), ABUT_BAD_ARGUMENT, "visitor");
  CHECK_FAILS(abut_tree_nearest_within(tree, left, -1, &neighbor, 1, &count, &error), ABUT_BAD_ARGUMENT,
              "max_distance");
  CHECK_FAILS(abut_tree_nearest_many(tree, origins, 2, 1, &neighbor, SIZE_MAX, &error), ABUT_BAD_ARGUMENT,
              "k (");
}

static void a_tree_holds_spheres_and_points_inside_structs(void) {
  const struct {
    int tag;
    float ball[4];
  } stars[] = {{0, {0, 0, 9, 1}}, {0, {0, 0, 4, 1}}};
  const abut_shapes list = {ABUT_SPHERE, stars[0].ball, 2, sizeof stars[0]};
  const float origin[] = {0, 0, 0}, ahead[] = {0, 0, 8};
  abut_tree *spheres, *points;
  abut_tree_hit hit;
  abut_tree_neighbor nearest;
  size_t count;

  CHECK_OK(abut_tree_create(3, &list, NULL, &spheres, &error));
  CHECK_OK(abut_tree_raycast(spheres, origin, ahead, &hit, &error));
  CHECK(hit.index == 1 && hit.t == 0.375F && hit.normal[2] == -1);
  CHECK_OK(abut_tree_create_from_points(3, stars[0].ball, 2, sizeof stars[0], NULL, &points, &error));
  CHECK_OK(abut_tree_nearest(points, origin, &nearest, 1, &count, &error));
  CHECK(count == 1 && nearest.index == 1 && nearest.distance == 4);
  abut_tree_destroy(spheres);
  abut_tree_destroy(points);
}

static void a_world_answers_one_query(const abut_world* world, const abut_id* ids) {
  abut_query_filter not_second = abut_default_query_filter();
  unsigned culled = 0, near = 0;
  abut_neighbor neighbors[4];
  abut_hit hit;
  size_t count;
  bool blocked;

  not_second.ignore = ids[1];
  CHECK_OK(abut_world_query_planes(world, strip, 2, &not_second, note_user, &culled, &error));
  CHECK_OK(abut_world_nearest_each(world, left, &not_second, note_neighbor, &near, &error));
  CHECK(culled == 4 && near == 9);
  CHECK_OK(abut_world_raycast_any(world, balls, deltas + 4, NULL, &blocked, &error));
  CHECK(!blocked);
  CHECK_OK(abut_world_cast(world, ABUT_SPHERE, balls, up, NULL, &hit, &error));
  CHECK(hit.id == ids[1] && hit.depth == 0.25F);
  CHECK_OK(abut_world_nearest_within(world, left, 6, &not_second, neighbors, 4, &count, &error));
  CHECK(count == 2 && neighbors[1].id == ids[3] && neighbors[1].user == 3);
}

static void a_world_answers_many_queries(const abut_world* world, const abut_id* ids) {
  abut_query_filter filters[3];
  abut_match matches[4];
  abut_hit hits[3];
  abut_neighbor neighbors[6];
  bool blocked[3];
  size_t count;

  filters[0] = filters[1] = filters[2] = abut_default_query_filter();
  filters[0].ignore = ids[0];
  filters[2].ignore = ids[3];
  CHECK_OK(abut_world_query_many(world, &ball_list, NULL, 0, matches, 4, &count, &error));
  CHECK(count == 3 && matches[2].query == 2 && matches[2].id == ids[3] && matches[2].user == 3);
  CHECK_OK(abut_world_query_many(world, &ball_list, filters, 1, matches, 4, &count, &error));
  CHECK(count == 2 && matches[1].id == ids[3]);
  CHECK_OK(abut_world_raycast_many(world, origins, deltas, 3, filters, 3, hits, &error));
  CHECK(hits[0].id == ids[1] && hits[0].t == 0.375F && hits[1].id == 0 && hits[2].id == 0);
  CHECK_OK(abut_world_cast_many(world, &ball_list, deltas, filters, 1, hits, &error));
  CHECK(hits[0].id == ids[1] && hits[1].id == 0 && hits[2].id == ids[3]);
  CHECK_OK(abut_world_raycast_any_many(world, origins, deltas, 3, filters, 3, blocked, &error));
  CHECK(blocked[0] && !blocked[1] && !blocked[2]);
  CHECK_OK(abut_world_nearest_many(world, origins, 3, 2, filters, 3, neighbors, 2, &error));
  CHECK(neighbors[0].id == 0 && neighbors[0].distance == INFINITY && neighbors[4].id == ids[0]);
  CHECK_FAILS(abut_world_raycast_many(world, origins, deltas, 3, filters, 2, hits, &error), ABUT_BAD_ARGUMENT,
              "filter_count (2)");
}

static void a_world_adds_and_removes_all_or_none(abut_world* world, const abut_id* ids) {
  const float bad[] = {0, 0, 1, 1, /**/ 2, 0, 1, 1};
  const abut_shapes bad_list = {ABUT_BOX, bad, 2, 0};
  abut_id some[2];

  CHECK_FAILS(abut_world_add_many(world, &bad_list, NULL, NULL, some, &error), ABUT_BAD_SHAPE, "box 1");
  some[0] = ids[0];
  some[1] = 0;
  CHECK(abut_world_remove_many(world, some, 2, &error) == ABUT_STALE_ID && error.index == 1);
  CHECK(abut_world_size(world) == 4);
  CHECK_OK(abut_world_remove_many(world, ids, 3, &error));
  CHECK_OK(abut_world_add_many(world, &ball_list, NULL, NULL, NULL, &error));
  CHECK(abut_world_size(world) == 4 && abut_world_contains(world, ids[3]) &&
        !abut_world_contains(world, ids[0]));
}

int main(void) {
  abut_tree* tree;
  abut_world* world;
  abut_id ids[4];

  CHECK_OK(abut_tree_create(2, &square_list, NULL, &tree, &error));
  CHECK(abut_tree_size(tree) == 4 && abut_tree_bytes(tree) > sizeof squares);
  a_tree_answers_one_query(tree);
  a_tree_answers_many_queries(tree);
  a_tree_names_bad_input(tree);
  abut_tree_destroy(tree);
  a_tree_holds_spheres_and_points_inside_structs();

  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  CHECK_OK(abut_world_add_many(world, &square_list, NULL, users, ids, &error));
  CHECK_OK(abut_world_prepare_queries(world, &error));
  a_world_answers_one_query(world, ids);
  a_world_answers_many_queries(world, ids);
  a_world_adds_and_removes_all_or_none(world, ids);
  abut_world_destroy(world);
  return failures != 0;
}

/* Every function of abut.h, called from C99 on small inputs whose answers are known. */
#include <abut/abut.h>

#include <math.h>
#include <string.h>

#include "check.h"

static bool is_pair(abut_pair pair, uint32_t a, uint32_t b) { return pair.a == a && pair.b == b; }

static bool is_contact(abut_contact contact, abut_id a, abut_id b) {
  return contact.a == a && contact.b == b;
}

static abut_finder* sorting_finder(int dimensions) {
  abut_finder* finder = NULL;
  abut_options options = abut_default_options();
  options.sorted = true;
  CHECK_OK(abut_finder_create(dimensions, &options, &finder, &error));
  return finder;
}

static bool count_and_stop(void* total, const abut_pair* pairs, size_t count) {
  CHECK(is_pair(pairs[0], 0, 1));
  *(size_t*)total += count;
  return false;
}

static void finds_counts_and_streams(void) {
  const float boxes[] = {0, 0, 1, 1, /**/ 1, 0, 2, 1, /**/ 1, 1, 2, 2, /**/ 5, 5, 6, 6};
  const abut_shapes shapes = {ABUT_BOX, boxes, 4, 0}, none = {ABUT_SPHERE, NULL, 0, 0};
  abut_finder* finder = sorting_finder(2);
  const abut_pair* pairs;
  size_t count, streamed = 0;
  uint64_t total;

  CHECK_OK(abut_finder_find(finder, &shapes, NULL, &pairs, &count, &error));
  CHECK(count == 3 && is_pair(pairs[0], 0, 1) && is_pair(pairs[1], 0, 2) && is_pair(pairs[2], 1, 2));
  CHECK_OK(abut_finder_count(finder, &shapes, &shapes, &total, &error));
  CHECK(total == 10);
  CHECK_OK(abut_finder_stream(finder, &shapes, NULL, count_and_stop, &streamed, &error));
  CHECK(streamed == 3);
  CHECK_OK(abut_finder_find(finder, &shapes, &none, &pairs, &count, &error));
  CHECK(count == 0);
  abut_finder_destroy(finder);
}

static void reads_shapes_inside_structs(void) {
  const struct Ball {
    const char* name;
    float center[3], radius;
  } balls[] = {{"far", {9, 9, 9}, 1}, {"at the corner", {2, 2, 2}, 1.5F}, {"near", {2, 0.5F, 0.5F}, 1}};
  const float cube[] = {0, 0, 0, 1, 1, 1};
  const abut_shapes spheres = {ABUT_SPHERE, balls[0].center, 3, sizeof balls[0]};
  const abut_shapes boxes = {ABUT_BOX, cube, 1, sizeof cube};
  abut_finder* finder = sorting_finder(3);
  const abut_pair* pairs;
  size_t count;

  CHECK_OK(abut_finder_find(finder, &spheres, &boxes, &pairs, &count, &error));
  CHECK(count == 1 && is_pair(pairs[0], 2, 0));
  abut_finder_destroy(finder);
}

static void a_finder_names_bad_input(void) {
  const float boxes[] = {0, 0, 1, 1, /**/ 0, NAN, 1, 1};
  const abut_shapes bad = {ABUT_BOX, boxes, 2, 0}, good = {ABUT_BOX, boxes, 1, 0};
  const abut_shapes in_floats = {ABUT_BOX, boxes, 2, 4}, no_kind = {7, boxes, 1, 0};
  const abut_shapes no_data = {ABUT_BOX, NULL, 1, 0}, negative = {ABUT_BOX, boxes, (size_t)-1, 32};
  abut_finder* finder = sorting_finder(2);
  uint64_t count = 1;

  CHECK_FAILS(abut_finder_count(finder, &bad, NULL, &count, &error), ABUT_BAD_SHAPE, "box 1: min.y is NaN");
  CHECK(error.index == 1 && count == 0);
  CHECK(abut_finder_count(finder, &bad, NULL, &count, NULL) == ABUT_BAD_SHAPE);
  CHECK_FAILS(abut_finder_count(finder, &in_floats, NULL, &count, &error), ABUT_BAD_ARGUMENT, "in bytes");
  CHECK(error.index == ABUT_NO_INDEX);
  CHECK_FAILS(abut_finder_count(finder, &no_kind, NULL, &count, &error), ABUT_BAD_ARGUMENT, "kind (7)");
  CHECK_FAILS(abut_finder_count(finder, &no_data, NULL, &count, &error), ABUT_BAD_ARGUMENT, "data");
  CHECK_FAILS(abut_finder_count(finder, &negative, NULL, &count, &error), ABUT_BAD_ARGUMENT, "count");
  CHECK_FAILS(abut_finder_count(finder, NULL, NULL, &count, &error), ABUT_BAD_ARGUMENT, "first");
  CHECK_FAILS(abut_finder_count(NULL, &good, NULL, &count, &error), ABUT_BAD_ARGUMENT, "finder");
  CHECK_FAILS(abut_finder_stream(finder, &good, NULL, NULL, NULL, &error), ABUT_BAD_ARGUMENT, "sink");
  CHECK_OK(abut_finder_count(finder, &good, &good, &count, &error));
  CHECK(count == 1);
  abut_finder_destroy(finder);
}

static void bad_options_leave_no_handle(void) {
  abut_options options = abut_default_options();
  abut_finder* finder;
  abut_world* world;

  CHECK_FAILS(abut_finder_create(4, NULL, &finder, &error), ABUT_BAD_ARGUMENT, "dimensions (4)");
  options.method = -1;
  CHECK_FAILS(abut_finder_create(2, &options, &finder, &error), ABUT_BAD_ARGUMENT, "method (-1)");
  options.method = ABUT_METHOD_BVH;
  CHECK_FAILS(abut_world_create(2, &options, &world, &error), ABUT_BAD_ARGUMENT, "method");
  CHECK(finder == NULL && world == NULL);
  CHECK(abut_world_size(world) == 0 && !abut_world_contains(world, 1));
  abut_finder_destroy(finder);
  abut_world_destroy(world);
}

static abut_id add_box(abut_world* world, float x0, float y0, float x1, float y1, uint64_t category) {
  const float box[] = {x0, y0, x1, y1};
  const abut_filter filter = {.category = category, .mask = ABUT_ALL_CATEGORIES};
  abut_id id;
  CHECK_OK(abut_world_add(world, ABUT_BOX, box, &filter, 100 + category, &id, &error));
  return id;
}

static void a_world_reports_events(void) {
  const uint64_t second_then_first[] = {2, 1};
  const abut_filter pairs_with_nothing = {.category = 4, .group = 9, .complete = true};
  abut_world *world, *copy;
  abut_contact contacts[2] = {{0}};
  abut_object object;
  size_t count;
  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  const abut_id a = add_box(world, 0, 0, 2, 2, 1), b = add_box(world, 1, 1, 3, 3, 2);
  const abut_id c = add_box(world, 2.5F, 2.5F, 4, 4, 4);

  CHECK_OK(abut_world_step(world, &error));
  CHECK_OK(abut_world_contacts(world, ABUT_PAIRS, NULL, NULL, 0, &count, &error));
  CHECK(count == 2);
  CHECK_OK(abut_world_contacts(world, ABUT_BEGAN, NULL, contacts, 1, &count, &error));
  CHECK(count == 2 && is_contact(contacts[0], a, b) && contacts[1].a == 0);
  CHECK_OK(abut_world_contacts(world, ABUT_BEGAN, second_then_first, contacts, 2, &count, &error));
  CHECK(count == 1 && is_contact(contacts[0], b, a) && contacts[0].user_a == 102);
  CHECK_FAILS(abut_world_contacts(world, 3, NULL, contacts, 2, &count, &error), ABUT_BAD_ARGUMENT, "list");

  CHECK_OK(abut_world_copy(world, &copy, &error));
  CHECK_OK(abut_world_remove(world, a, &error));
  CHECK_OK(abut_world_set_filter(world, c, &pairs_with_nothing, &error));
  CHECK_OK(abut_world_set_user(world, c, 7, &error));
  CHECK_OK(abut_world_step(world, &error));
  CHECK_OK(abut_world_contacts(world, ABUT_ENDED, NULL, contacts, 2, &count, &error));
  CHECK(count == 2 && is_contact(contacts[0], a, b) && is_contact(contacts[1], b, c));
  CHECK(contacts[0].user_a == 101);
  CHECK_OK(abut_world_get(world, c, &object, &error));
  CHECK(object.min[1] == 2.5F && object.max[0] == 4 && object.max[2] == 0);
  CHECK(object.filter.category == 4 && object.filter.group == 9 && object.user == 7);
  CHECK(abut_world_remove(world, a, &error) == ABUT_STALE_ID);
  CHECK(!abut_world_contains(world, a) && abut_world_size(world) == 2);

  CHECK_OK(abut_world_clear(world, &error));
  CHECK(abut_world_size(world) == 0);
  abut_world_destroy(world);
  CHECK(abut_world_contains(copy, a) && abut_world_size(copy) == 3);
  abut_world_destroy(copy);
}

static void a_bad_batch_moves_nothing(void) {
  float padded[2][5] = {{10, 10, 11, 11, NAN}, {3, 0, 2, 1, NAN}};
  const abut_shapes shapes = {ABUT_BOX, padded[0], 2, sizeof padded[0]};
  abut_world* world;
  abut_object object;
  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  const abut_id ids[] = {add_box(world, 0, 0, 1, 1, 1), add_box(world, 0, 0, 1, 1, 1)};

  CHECK_FAILS(abut_world_move(world, ids, &shapes, &error), ABUT_BAD_SHAPE, "min.x (3) is above max.x (2)");
  CHECK(error.index == 1);
  CHECK_OK(abut_world_get(world, ids[0], &object, &error));
  CHECK(object.min[0] == 0);
  padded[1][2] = 4;
  CHECK_FAILS(abut_world_move(world, NULL, &shapes, &error), ABUT_BAD_ARGUMENT, "ids");
  CHECK_OK(abut_world_move(world, ids, &shapes, &error));
  CHECK_OK(abut_world_get(world, ids[1], &object, &error));
  CHECK(object.min[0] == 3 && object.max[0] == 4);
  abut_world_destroy(world);
}

static bool sum_users(void* sum, abut_id id, uint64_t user) {
  CHECK(id != 0);
  *(uint64_t*)sum += user;
  return true;
}

static void a_world_answers_queries(void) {
  const float origin[] = {0, 0}, right[] = {100, 0}, up[] = {0, 100};
  const float bullet[] = {0, 0, 0.125F}, everywhere[] = {-99, -99, 99, 99};
  const abut_query_filter walls = {.mask = 2};
  abut_world* world;
  abut_hit hit, hits[2];
  abut_neighbor neighbors[3];
  size_t count;
  uint64_t sum = 0;
  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  const abut_id trigger = add_box(world, 20, -1, 21, 1, 1), wall = add_box(world, 50, -1, 50.125F, 1, 2);
  const abut_query_filter past_trigger = {.mask = ABUT_ALL_CATEGORIES, .ignore = trigger};

  CHECK_OK(abut_world_query(world, ABUT_BOX, everywhere, NULL, sum_users, &sum, &error));
  CHECK(sum == 101 + 102);
  CHECK_OK(abut_world_raycast(world, origin, right, &walls, &hit, &error));
  CHECK(hit.id == wall && hit.user == 102 && hit.t == 0.5F && hit.normal[0] == -1 && hit.normal[2] == 0);
  CHECK_OK(abut_world_raycast(world, origin, up, NULL, &hit, &error));
  CHECK(hit.id == 0);
  CHECK_OK(abut_world_raycast_all(world, origin, right, NULL, hits, 1, &count, &error));
  CHECK(count == 2 && hits[0].id == trigger);
  CHECK_OK(abut_world_cast(world, ABUT_SPHERE, bullet, right, &past_trigger, &hit, &error));
  CHECK(hit.id == wall && hit.t > 0.4987F && hit.t < 0.4988F);
  CHECK_OK(abut_world_cast_all(world, ABUT_SPHERE, bullet, right, NULL, hits, 2, &count, &error));
  CHECK(count == 2 && hits[0].id == trigger && hits[1].id == wall && hits[1].t == hit.t);
  CHECK_OK(abut_world_nearest(world, right, NULL, neighbors, 3, &count, &error));
  CHECK(count == 2 && neighbors[0].id == wall && neighbors[1].distance == 79);
  CHECK_FAILS(abut_world_raycast(world, origin, NULL, NULL, &hit, &error), ABUT_BAD_ARGUMENT, "delta");
  abut_world_destroy(world);
}

static void a_world_has_depth(void) {
  const float ball[] = {0, 0, 5, 1}, origin[] = {0, 0, 0}, forward[] = {0, 0, 8};
  abut_world* world;
  abut_hit hit;
  CHECK_OK(abut_world_create(3, NULL, &world, &error));
  CHECK_OK(abut_world_add(world, ABUT_SPHERE, ball, NULL, 42, NULL, &error));
  CHECK_OK(abut_world_raycast(world, origin, forward, NULL, &hit, &error));
  CHECK(hit.user == 42 && hit.t == 0.5F && hit.normal[2] == -1);
  abut_world_destroy(world);
}

static bool destroy_world(void* handle, abut_id id, uint64_t user) {
  abut_world** const world = (abut_world**)handle;
  CHECK(*world != NULL && id != 0 && user == 101); /* it is not called again */
  abut_world_destroy(*world);
  *world = NULL;
  return true;
}

/* The address sanitizer sees to it that the query then leaves the world's memory alone. */
static void a_visitor_that_destroys_its_world_ends_the_query(int objects) {
  const float everywhere[] = {-99, -99, 99, 99};
  abut_world* world;
  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  for (int i = 0; i < objects; ++i) add_box(world, 0, 0, 1, 1, 1);
  CHECK(abut_world_query(world, ABUT_BOX, everywhere, NULL, destroy_world, (void*)&world, &error) ==
        ABUT_BAD_ARGUMENT);
  CHECK(world == NULL);
}

static abut_world_statistics stats_of(const abut_world* world) {
  abut_world_statistics stats = {0};
  CHECK_OK(abut_world_stats(world, &stats, &error));
  return stats;
}

static void a_world_reserves_shrinks_and_reports(void) {
  abut_world* world;
  size_t count;
  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  CHECK_OK(abut_world_reserve(world, 10000, &error));
  const size_t reserved = stats_of(world).bytes;
  CHECK(reserved > sizeof(float) * 4 * 10000);
  for (int i = 0; i < 3; ++i) add_box(world, 0, 0, 1, 1, 1);
  CHECK(stats_of(world).bytes == reserved);

  CHECK_OK(abut_world_step(world, &error));
  CHECK(stats_of(world).changed == 3 && stats_of(world).tests >= 3);
  CHECK_OK(abut_world_step(world, &error));
  CHECK(stats_of(world).changed == 0 && stats_of(world).strategy == ABUT_STEP_AROUND_CHANGES);

  CHECK_OK(abut_world_shrink_to_fit(world, &error));
  CHECK(stats_of(world).bytes < reserved / 10);
  CHECK_OK(abut_world_contacts(world, ABUT_PAIRS, NULL, NULL, 0, &count, &error));
  CHECK(count == 3);

  CHECK(abut_world_reserve(world, SIZE_MAX, &error) == ABUT_BAD_ARGUMENT);
  CHECK_FAILS(abut_world_stats(world, NULL, &error), ABUT_BAD_ARGUMENT, "stats");
  CHECK_FAILS(abut_world_shrink_to_fit(NULL, &error), ABUT_BAD_ARGUMENT, "world");
  abut_world_destroy(world);
}

static bool add_users(void* total, abut_id id, uint64_t user) {
  *(uint64_t*)total += user;
  return id != 0;
}

static float note_nearest(void* nearest, const abut_hit* hit) {
  *(abut_hit*)nearest = *hit;
  return hit->t;
}

static void a_world_takes_query_filters_and_callbacks(void) {
  const float part[] = {0, 0, 2, 2}, wall[] = {9, 0, 10, 2}, eye[] = {1, 0.5F}, ahead[] = {16, 0};
  const float on_top[] = {0, 2, 1, 3}, everywhere[] = {-99, -99, 99, 99};
  const abut_filter own = {.category = 1, .mask = ABUT_ALL_CATEGORIES, .group = 7};
  abut_query_filter filter = {.mask = ABUT_ALL_CATEGORIES, .ignore_group = 7};
  abut_world* world;
  abut_hit hit;
  abut_neighbor neighbor;
  size_t count;
  uint64_t total = 0;
  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  CHECK_OK(abut_world_add(world, ABUT_BOX, part, &own, 1, NULL, &error));
  CHECK_OK(abut_world_add(world, ABUT_BOX, wall, NULL, 10, NULL, &error));

  CHECK_OK(abut_world_for_each(world, add_users, &total, &error));
  CHECK_OK(abut_world_query(world, ABUT_BOX, everywhere, &filter, add_users, &total, &error));
  CHECK_OK(abut_world_query_each(world, ABUT_BOX, on_top, NULL, add_users, &total, &error));
  CHECK(total == 11 + 10 + 1);
  CHECK_OK(abut_world_raycast(world, eye, ahead, &filter, &hit, &error));
  CHECK(hit.t == 0.5F);
  CHECK_OK(abut_world_raycast_all(world, eye, ahead, &filter, NULL, 0, &count, &error));
  CHECK(count == 1);
  CHECK_OK(abut_world_nearest(world, eye, &filter, &neighbor, 1, &count, &error));
  CHECK(neighbor.distance == 8);
  CHECK_OK(abut_world_raycast_each(world, eye, ahead, NULL, note_nearest, &hit, &error));
  CHECK(hit.user == 1 && hit.t == 0);

  filter.ignore_group = 0;
  filter.skip_leaving = true;
  CHECK_OK(abut_world_cast_each(world, ABUT_BOX, on_top, ahead, &filter, note_nearest, &hit, &error));
  CHECK(hit.user == 10 && hit.t == 0.5F && hit.normal[0] == -1);
  CHECK_OK(abut_world_cast_all(world, ABUT_BOX, on_top, ahead, &filter, NULL, 0, &count, &error));
  CHECK(count == 1);
  filter.touching = ABUT_TOUCHING_DOES_NOT_COUNT;
  CHECK_OK(abut_world_cast(world, ABUT_BOX, on_top, ahead, &filter, &hit, &error));
  CHECK(hit.id == 0);

  filter.touching = 3;
  CHECK_FAILS(abut_world_raycast(world, eye, ahead, &filter, &hit, &error), ABUT_BAD_ARGUMENT,
              "touching (3)");
  CHECK_FAILS(abut_world_raycast_each(world, eye, ahead, NULL, NULL, NULL, &error), ABUT_BAD_ARGUMENT,
              "on_hit");
  abut_world_destroy(world);
}

static void a_world_is_saved_loaded_and_assigned(void) {
  const float ball[] = {1, 1, 0.5F};
  abut_world *world, *other, *deep;
  abut_id round;
  unsigned char bytes[999] = {0};
  size_t size, count;
  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  CHECK_OK(abut_world_create(2, NULL, &other, &error));
  CHECK_OK(abut_world_create(3, NULL, &deep, &error));
  const abut_id square = add_box(world, 0, 0, 1, 1, 1);
  CHECK_OK(abut_world_add(world, ABUT_SPHERE, ball, NULL, 0, &round, &error));
  CHECK_OK(abut_world_step(world, &error));

  CHECK_OK(abut_world_save(world, bytes, 9, &size, &error));
  CHECK(size > 9 && size <= sizeof bytes && bytes[0] == 0);
  CHECK_OK(abut_world_save(world, bytes, sizeof bytes, &size, &error));
  CHECK_FAILS(abut_world_load(other, bytes, size - 1, &error), ABUT_BAD_ARGUMENT, "cut short");
  CHECK_FAILS(abut_world_load(deep, bytes, size, &error), ABUT_BAD_ARGUMENT, "another dimension");
  CHECK_OK(abut_world_load(other, bytes, size, &error));

  abut_contact contact;
  abut_kind kind;
  float shape[4];
  CHECK_OK(abut_world_contacts_of(other, round, &contact, 1, &count, &error));
  CHECK(count == 1 && is_contact(contact, round, square));
  CHECK_OK(abut_world_shape(other, round, &kind, shape, &error));
  CHECK(kind == ABUT_SPHERE && shape[0] == 1 && shape[2] == 0.5F);
  CHECK_FAILS(abut_world_contacts_of(other, 0, NULL, 0, &count, &error), ABUT_STALE_ID, "null");

  CHECK_OK(abut_world_clear(world, &error));
  CHECK_OK(abut_world_assign(world, other, &error));
  abut_world_destroy(other);
  CHECK(abut_world_contains(world, round));
  CHECK_FAILS(abut_world_assign(world, deep, &error), ABUT_BAD_ARGUMENT, "source has 3 dimensions");
  abut_world_destroy(deep);
  abut_world_destroy(world);
}

int main(void) {
  CHECK(strcmp(abut_version(), ABUT_VERSION) == 0);
  finds_counts_and_streams();
  reads_shapes_inside_structs();
  a_finder_names_bad_input();
  bad_options_leave_no_handle();
  a_world_reports_events();
  a_bad_batch_moves_nothing();
  a_world_answers_queries();
  a_world_has_depth();
  a_visitor_that_destroys_its_world_ends_the_query(1);
  a_visitor_that_destroys_its_world_ends_the_query(500);
  a_world_reserves_shrinks_and_reports();
  a_world_takes_query_filters_and_callbacks();
  a_world_is_saved_loaded_and_assigned();
  return failures != 0;
}

/* A struct that is zeroed and partly filled in gives the defaults for the rest, or an error. */
#include <abut/abut.h>

#include "check.h"

static const float touching_boxes[] = {0, 0, 1, 1, /**/ 1, 0, 2, 1};

static uint64_t pairs_under(abut_options options) {
  abut_shapes shapes = abut_default_shapes();
  abut_finder* finder;
  uint64_t count = 99;
  shapes.data = touching_boxes;
  shapes.count = 2;
  CHECK_OK(abut_finder_create(2, &options, &finder, &error));
  CHECK_OK(abut_finder_count(finder, &shapes, NULL, &count, &error));
  abut_finder_destroy(finder);
  return count;
}

static void run_in_turn(void* context, size_t count, abut_task task, void* task_context) {
  (void)context;
  for (size_t i = 0; i < count; ++i) task(task_context, i);
}

static void test_options(void) {
  const abut_options only_sorted = {.sorted = true}, only_touching = {.touching = true};
  const float still[] = {0, 0};
  abut_finder* finder;
  abut_neighbor_finder* neighbors;
  abut_world* world;
  abut_impact impact;
  bool met;
  CHECK_FAILS(abut_finder_create(2, &only_sorted, &finder, &error), ABUT_BAD_ARGUMENT,
              "abut_default_options()");
  CHECK_FAILS(abut_world_create(2, &only_sorted, &world, &error), ABUT_BAD_ARGUMENT, "touching is 0");
  CHECK_FAILS(abut_impact_between(2, ABUT_BOX, touching_boxes, still, ABUT_BOX, touching_boxes + 4, still,
                                  &only_sorted, &met, &impact, &error),
              ABUT_BAD_ARGUMENT, "touching is 0");
  CHECK_FAILS(abut_neighbor_finder_create(2, &only_touching, &neighbors, &error), ABUT_BAD_ARGUMENT,
              "threads is 0");

  abut_options options = abut_default_options();
  CHECK(pairs_under(options) == 1 && options.threads == 1 && !abut_default_jobs().run);
  options.touching = false;
  options.threads = 0;
  CHECK(pairs_under(options) == 0);
  CHECK(pairs_under((abut_options){.touching = true, .threads = 1}) == 1);
  CHECK(pairs_under((abut_options){.touching = true, .jobs = {.run = run_in_turn}}) == 1);
}

static size_t contacts_in(abut_world* world) {
  size_t count = 99;
  CHECK_OK(abut_world_step(world, &error));
  CHECK_OK(abut_world_contacts(world, ABUT_PAIRS, NULL, NULL, 0, &count, &error));
  return count;
}

static void test_filters(abut_world* world) {
  const abut_filter partial[] = {{.group = 3}, {.mask = 2}, {.category = 2}, {0}};
  abut_filter filter = abut_default_filter();
  abut_object object;
  abut_id id;
  filter.group = 3;
  CHECK_OK(abut_world_add(world, ABUT_BOX, touching_boxes, NULL, 0, NULL, &error));
  CHECK_OK(abut_world_add(world, ABUT_BOX, touching_boxes + 4, &filter, 0, &id, &error));
  for (size_t i = 0; i < sizeof partial / sizeof *partial; ++i) {
    CHECK_FAILS(abut_world_add(world, ABUT_BOX, touching_boxes, &partial[i], 0, NULL, &error),
                ABUT_BAD_ARGUMENT, "abut_default_filter()");
    CHECK_FAILS(abut_world_set_filter(world, id, &partial[i], &error), ABUT_BAD_ARGUMENT,
                i == 2 ? "mask is 0" : "category is 0");
  }
  CHECK(abut_world_size(world) == 2 && contacts_in(world) == 1);

  filter.mask = 0;
  CHECK_OK(abut_world_set_filter(world, id, &filter, &error));
  CHECK_OK(abut_world_get(world, id, &object, &error));
  CHECK_OK(abut_world_set_filter(world, id, &object.filter, &error));
  CHECK(contacts_in(world) == 0);
}

static void test_query_filters(const abut_world* world) {
  const float origin[] = {-1, 0.5F}, ahead[] = {8, 0};
  const abut_query_filter partial = {.skip_leaving = true};
  abut_query_filter filter = abut_default_query_filter();
  abut_hit hit;
  abut_neighbor neighbor;
  size_t count;
  CHECK_FAILS(abut_world_raycast(world, origin, ahead, &partial, &hit, &error), ABUT_BAD_ARGUMENT,
              "abut_default_query_filter()");
  CHECK_FAILS(abut_world_nearest(world, origin, &partial, &neighbor, 1, &count, &error), ABUT_BAD_ARGUMENT,
              "mask is 0");
  filter.skip_leaving = true;
  CHECK_OK(abut_world_raycast(world, origin, ahead, &filter, &hit, &error));
  CHECK(hit.id != 0 && hit.t == 0.125F);
  filter.mask = 0;
  CHECK_OK(abut_world_raycast(world, origin, ahead, &filter, &hit, &error));
  CHECK(hit.id == 0);
}

static void test_cells(void) {
  const abut_periodic_cell no_flags = {.vectors = {{8, 0}, {0, 8}}}, no_vectors = {.periodic = {true, true}};
  const abut_shapes shapes = {.data = touching_boxes, .count = 2};
  const double points[] = {0.5, 0, 7.5, 0};
  abut_periodic_cell cell = abut_default_periodic_cell();
  abut_neighbor_arrays arrays = abut_default_neighbor_arrays();
  abut_finder* finder;
  abut_neighbor_finder* neighbors;
  const abut_image_pair* pairs;
  size_t count;
  double distance = 0;
  CHECK_OK(abut_finder_create(2, NULL, &finder, &error));
  CHECK_OK(abut_neighbor_finder_create(2, NULL, &neighbors, &error));
  CHECK_FAILS(abut_finder_find_periodic_pairs(finder, &shapes, NULL, &no_flags, &pairs, &count, &error),
              ABUT_BAD_ARGUMENT, "no periodic axis");
  CHECK_FAILS(abut_finder_find_periodic_pairs(finder, &shapes, NULL, &no_vectors, &pairs, &count, &error),
              ABUT_BAD_ARGUMENT, "flat");
  CHECK_FAILS(abut_neighbor_finder_search(neighbors, points, 2, 2, NULL, &no_flags, false, &count, &error),
              ABUT_BAD_ARGUMENT, "no periodic axis");

  cell.vectors[0][0] = cell.vectors[1][1] = 8;
  CHECK_OK(abut_neighbor_finder_search(neighbors, points, 2, 2, NULL, &cell, false, &count, &error));
  arrays.distances = &distance;
  CHECK_FAILS(abut_neighbor_finder_write(neighbors, &arrays, &error), ABUT_BAD_ARGUMENT, "capacity (0)");
  arrays.capacity = 1;
  CHECK_OK(abut_neighbor_finder_write(neighbors, &arrays, &error));
  CHECK(count == 1 && distance == 1);
  abut_neighbor_finder_destroy(neighbors);
  abut_finder_destroy(finder);
}

int main(void) {
  abut_world* world;
  test_options();
  test_cells();
  CHECK_OK(abut_world_create(2, NULL, &world, &error));
  test_filters(world);
  test_query_filters(world);
  abut_world_destroy(world);
  return failures != 0;
}

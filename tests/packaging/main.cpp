// An outside program. It reaches into each part of the library in each space, so a missing symbol fails to
// link.
#include <array>
#include <cstddef>
#include <cstdio>
#include <vector>

#include <abut/abut.h>
#include <abut/abut.hpp>

namespace {

template <std::size_t D, class T>
bool works() {
  const abut::Sphere<D, T> near{{1}, 1}, far{{9}, 1};
  const std::vector<abut::Box<D, T>> boxes{abut::bounds(near), abut::bounds(far), {}};
  const bool finds = abut::find_pairs(boxes, {.threads = 0}) == std::vector<abut::Pair>{{0, 2}};

  abut::World<D, T> world;
  const abut::Id first = world.add(near);
  world.add(boxes[2]);
  world.step();
  const abut::World<D, T> copy = world;
  const bool steps = copy.began().size() == 1 && (*copy.began().begin()).a == first;
  const bool casts = copy.raycast({9}, {-9})->id == first && copy.nearest({9}, 1)[0].id == first;

  abut::World<D, T> loaded;
  loaded.load(world.save());
  const bool saves = loaded.pairs(first).size() == 1;

  const std::vector<std::array<T, D>> deltas{{8}, {}, {}};
  const bool sweeps = abut::find_impacts(boxes, deltas).size() == 2 && abut::impact(near, {8}, far, {});

  const abut::PeriodicCell<D> ring{{{{10}}}, {true}};
  const std::vector<std::array<double, D>> points{{1}, {9}};
  const bool wraps = abut::find_periodic_pairs(boxes, ring).size() == 3 &&
                     abut::NeighborFinder<D>().search(points, 3.0, {.cell = ring}) == 1;

  return finds && steps && casts && saves && sweeps && wraps && abut::valid(near) &&
         !abut::overlaps(near, far);
}

bool errors_can_be_caught() {
#if defined(__EMSCRIPTEN__) && !defined(__WASM_EXCEPTIONS__)
  return true;  // they end the program
#elif defined(__cpp_exceptions)
  try {
    const abut::PairFinder<2> finder({.margin = -1});
  } catch (const abut::Error& error) {
    return error.cause() == abut::Error::Cause::bad_option;
  }
  return false;
#else
  abut_options options = abut_default_options();
  options.margin = -1;
  abut_finder* finder = nullptr;
  return abut_finder_create(2, &options, &finder, nullptr) == ABUT_BAD_ARGUMENT;
#endif
}

}  // namespace

int main() {
  const bool spaces_work = works<2, float>() && works<3, float>() && works<2, double>() && works<3, double>();
  if (!spaces_work || !errors_can_be_caught() || abut::name(abut::Method::bvh) != "bvh") return 1;
  std::puts(ABUT_VERSION);
}

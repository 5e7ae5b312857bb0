// An outside program. It reaches into each part of the library in each space, so a missing symbol fails to
// link.
#include <cstddef>
#include <cstdio>
#include <vector>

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

  return finds && steps && casts && abut::valid(near) && !abut::overlaps(near, far);
}

bool errors_can_be_caught() {
#ifdef __cpp_exceptions
  try {
    const abut::PairFinder<2> finder({.margin = -1});
  } catch (const abut::Error& error) {
    return error.cause() == abut::Error::Cause::bad_option;
  }
#endif
  return false;
}

}  // namespace

int main() {
  const bool spaces_work = works<2, float>() && works<3, float>() && works<2, double>() && works<3, double>();
  if (!spaces_work || !errors_can_be_caught() || abut::name(abut::Method::bvh) != "bvh") return 1;
  std::puts(ABUT_VERSION);
}

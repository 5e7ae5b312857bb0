// A program with one World<2>, which should link little else.
#include <abut/world.hpp>

int main() {
  abut::World<2> world;
  world.add(abut::Box<2>{{0, 0}, {2, 2}});
  world.add(abut::Sphere<2>{{2, 2}, 1});
  world.step();
  return world.began().size() == 1 && world.raycast({-1, 1}, {2, 0}) ? 0 : 1;
}

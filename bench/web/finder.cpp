// The least that a program can ask of the finder, for the size of its module.
#include <vector>

#include <abut/find_pairs.hpp>

int main() {
  const std::vector<abut::Box<2>> boxes = {{{0, 0}, {2, 2}}, {{1, 1}, {3, 3}}};
  return abut::find_pairs(boxes).size() == 1 ? 0 : 1;
}

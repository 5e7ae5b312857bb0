// Which of a few rectangles overlap.
#include <iostream>
#include <string>
#include <vector>

#include <abut/abut.hpp>

struct Furniture {
  std::string name;
  abut::Box<2> footprint;  // {{min x, min y}, {max x, max y}}
};

int main() {
  const std::vector<Furniture> room = {
      {"rug", {{1, 1}, {5, 4}}},
      {"table", {{2, 2}, {4, 3}}},
      {"sofa", {{4.5, 0}, {6, 3}}},
      {"lamp", {{0, 5}, {0.5, 5.5}}},
  };

  // Each overlapping pair comes once, as two indices into `room`.
  for (const auto [a, b] : abut::find_pairs(room, &Furniture::footprint, {.sorted = true}))
    std::cout << room[a].name << " overlaps " << room[b].name << '\n';
}

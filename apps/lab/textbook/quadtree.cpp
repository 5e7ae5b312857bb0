// The quadtree. Cut a crowded square into four, and cut those again.
// Each box sinks to the smallest square that holds all of it.
#include "textbook.hpp"
using namespace textbook;
namespace {
// `inside` fit in the square. `placed` stopped higher up, but reach into it.
void visit(Search& search, Show& show, Box square, int depth,
           const std::vector<int>& inside, std::vector<int> placed) {
  const bool crowded = inside.size() > 2 && depth < 24;
  show.square(square, depth, placed, crowded);
  std::vector<int> sunk[4];
  for (const int a : inside) {
    int q = 0;
    while (q < 4 && !fits_in(search.boxes[a], quarter(square, q))) ++q;
    if (crowded && q < 4) {
      sunk[q].push_back(a);
      show.sinks(a, quarter(square, q));
      continue;
    }
    for (const int b : placed)
      if (search.overlap(a, b))
        search.report(a, b);
    placed.push_back(a);
    show.stays(a);
  }

  for (int q = 0; q < 4; ++q) {
    if (sunk[q].empty()) continue;
    std::vector<int> reaching;
    for (const int b : placed)
      if (touch(search.boxes[b], quarter(square, q))) reaching.push_back(b);
    visit(search, show, quarter(square, q), depth + 1, sunk[q], reaching);
  }
}
}  // namespace
void textbook::quadtree(Search& search, Show& show) {
  std::vector<int> all(search.count);
  std::iota(all.begin(), all.end(), 0);
  visit(search, show, square_over(search.world), 0, all, {});
}

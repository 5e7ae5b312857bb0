// The grid. File each object under every cell that its box covers.
// Objects that share no cell cannot overlap, and are never tested.
#include "textbook.hpp"

void textbook::grid(Search& search, Show& show) {
  const Grid& grid = search.grid;
  std::vector<std::vector<int>> cells(grid.cell_count());

  for (int a = 0; a < search.count; ++a) {
    Box box = search.boxes[a];
    if (search.bugs.centre_only) box = centre_of(box);
    for (int y = grid.row(box.bottom); y <= grid.row(box.top); ++y)
      for (int x = grid.column(box.left); x <= grid.column(box.right); ++x) {
        cells[y * grid.columns + x].push_back(a);
        show.filed(a, x, y);
      }
  }

  // Two objects may share several cells, so remember who has met whom.
  std::vector<int> last_met(search.count, -1);
  for (int a = 0; a < search.count; ++a) {
    const Box box = search.boxes[a];
    for (int y = grid.row(box.bottom); y <= grid.row(box.top); ++y)
      for (int x = grid.column(box.left); x <= grid.column(box.right); ++x) {
        const std::vector<int>& neighbours = cells[y * grid.columns + x];
        show.reading(a, x, y);
        for (const int b : neighbours) {
          if (b <= a) continue;  // the pair is left to the lower number
          if (last_met[b] == a && !search.bugs.repeats)
            show.already_met(a, b);  // and do not test them again
          else if (search.overlap(a, b))
            search.report(a, b);
          last_met[b] = a;
        }
      }
  }
}

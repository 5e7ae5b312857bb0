// Sweep and prune. Sort the boxes' ends along x, and sweep a line over
// them. Only boxes that the line crosses together can overlap.
#include "textbook.hpp"

void textbook::sweep_and_prune(Search& search, Show& show) {
  auto& ends = search.kept<std::vector<End>>();  // from the last frame
  if (ends.empty()) {
    for (int a = 0; a < search.count; ++a)
      for (const bool is_right : {false, true})
        ends.push_back({edge(search.boxes[a], is_right), is_right, a});
    std::sort(ends.begin(), ends.end());
    show.sorted(ends);
  } else {
    for (End& end : ends) end.x = edge(search.boxes[end.object], end.is_right);
    show.moved(ends);
  }

  // Insertion sort is quick when the last frame's order is nearly right.
  for (int i = 1; i < 2 * search.count; ++i)
    for (int j = i; j > 0 && ends[j] < ends[j - 1]; --j) {
      std::swap(ends[j - 1], ends[j]);
      show.swapped(j - 1, j);
    }

  std::vector<int> active;  // the boxes that the line crosses
  for (const End& end : ends) {
    show.sweep_to(end);
    if (end.is_right) {
      std::erase(active, end.object);
      show.leaves(end.object);
    } else {
      for (const int other : active)
        if (search.overlap(end.object, other))
          search.report(end.object, other);
      active.push_back(end.object);
      show.enters(end.object);
    }
  }
}

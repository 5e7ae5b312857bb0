// Your own method. Edit this file, then run: ./run.sh lab
//
// Report each overlapping pair once. The lab checks your pairs, draws
// those that are missed or repeated, and times you beside the rest.
// textbook.hpp lists all that `search` and `show` can do.
//
// A first idea: sort the objects by search.boxes[a].left, and leave the
// inner loop at the first box that starts beyond a's right edge.
#include "textbook.hpp"

void textbook::my_method(Search& search, Show& show) {
  for (int a = 0; a < search.count; ++a) {
    show.turn_of(a);
    for (int b = a + 1; b < search.count; ++b) {
      if (search.overlap(a, b)) {
        search.report(a, b);
      }
    }
  }
}

// The double loop. Test every object against every other.
//
// It is the easiest method to get right, and for a few dozen objects it
// is the fastest. But n objects make n(n-1)/2 pairs, so twice the
// objects are four times the work, however far apart they are.
#include "textbook.hpp"

void textbook::double_loop(Search& search, Show& show) {
  for (int a = 0; a < search.count; ++a) {
    show.turn_of(a);

    // Starting after a skips the pair (a, a), and skips (b, a) once
    // (a, b) has been tested.
    for (int b = a + 1; b < search.count; ++b) {
      if (search.overlap(a, b)) {
        search.report(a, b);
      }
    }
  }
}

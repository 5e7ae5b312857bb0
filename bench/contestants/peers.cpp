#include "contestants/peers.hpp"

#include "contestants/libraries.hpp"

namespace abut::bench {

template <std::size_t D>
BoxContestant<D> make_yardstick([[maybe_unused]] const Settings& settings) {
#ifdef ABUT_HAVE_CGAL
  if (settings.yardstick) return make_cgal<D>(100);
#endif
  return nullptr;
}

template BoxContestant<2> make_yardstick<2>(const Settings&);
template BoxContestant<3> make_yardstick<3>(const Settings&);

}  // namespace abut::bench

#include "geometry/predicates.hpp"
#include "methods/broad_phase.hpp"

namespace abut::detail {
namespace {

template <std::size_t D, class T>
class BruteForce final : public BroadPhase<D, T> {
public:
  Stats search(const Search<D, T>& search, PairOutput& output) override {
    const auto others = search.two_sets ? search.second : search.first;
    Stats stats;
    for (std::uint32_t a = 0; a < search.first.size(); ++a)
      for (std::uint32_t b = search.two_sets ? 0 : a + 1; b < others.size(); ++b, ++stats.tests)
        if (search.candidates || meet(search.first[a], others[b])) output.add({a, b});
    return stats;
  }
  [[nodiscard]] std::vector<Cell<D, T>> cells() const override { return {}; }
};

}  // namespace

ABUT_DEFINE_METHOD(make_brute_force, BruteForce)

}  // namespace abut::detail

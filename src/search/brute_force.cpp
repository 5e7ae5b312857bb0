// Brute force: each of the n(n-1)/2 pairs, sixteen at a time. It builds nothing, so it wins while n is small.
#include <algorithm>

#include "search/all_pairs.hpp"
#include "search/broad_phase.hpp"
#include "search/ordered_jobs.hpp"

namespace abut::detail {
namespace {

/// A multiple of the 16 that the kernel takes at once.
constexpr std::size_t columns_per_job = 128;
/// Fewer are done before another thread has woken.
constexpr std::size_t tests_per_worker = 500'000;

template <std::size_t D, class T>
class BruteForce final : public BroadPhase<D, T> {
public:
  Stats search(const Search<D, T>& search, PairOutput& output) override {
    const std::uint64_t n = search.first.size();
    const std::uint64_t tests = search.two_sets ? n * search.second.size() : n * (n - 1) / 2;
    if (search.candidates) {
      output_every_pair(search, output);
      return {.tests = tests};
    }

    const auto table = search.two_sets ? PairTable<D, T>(search.first, search.second) : search.first;
    const std::size_t columns = table.columns.size();
    jobs_.run(search.workers.for_work(tests, tests_per_worker),
              (columns + columns_per_job - 1) / columns_per_job, output,
              [&](std::size_t job, std::size_t /*worker*/, PairOutput& own) {
                const std::size_t begin = job * columns_per_job;
                test_all_pairs(table, begin, std::min(begin + columns_per_job, columns), own);
              });
    return {.tests = tests};
  }

  [[nodiscard]] std::vector<Cell<D, T>> cells() const override { return {}; }
  [[nodiscard]] std::size_t bytes() const override { return sizeof(*this) + jobs_.bytes(); }

private:
  static void output_every_pair(const Search<D, T>& search, PairOutput& output) {
    const std::size_t others = (search.two_sets ? search.second : search.first).size();
    for (std::uint32_t a = 0; a < search.first.size() && !output.stopped(); ++a)
      for (std::uint32_t b = search.two_sets ? 0 : a + 1; b < others; ++b) output.add({a, b});
  }

  OrderedJobs jobs_;
};

}  // namespace

ABUT_DEFINE_METHOD(make_brute_force, BruteForce)

}  // namespace abut::detail

#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <variant>

#include <abut/abut.h>
#include <abut/pair_finder.hpp>

#include "c_api/boundary.hpp"
#include "c_api/options.hpp"
#include "c_api/shapes.hpp"

using namespace abut;
using namespace abut::c_api;

struct abut_finder {
  using AnyFinder = std::variant<PairFinder<2>, PairFinder<3>>;

  abut_finder(int dimensions, const abut_options* options)
      : owned(options),
        finder(is_2d(dimensions) ? AnyFinder(PairFinder<2>(owned.options))
                                 : AnyFinder(PairFinder<3>(owned.options))) {}

  OwnedOptions owned;
  AnyFinder finder;
  std::array<ShapeReader, 2> readers;  // for each set
};

namespace {

/// Calls `action(finder, first)` or `action(finder, first, second)`, with spans of shapes.
template <class Action>
void search(abut_finder* handle, const abut_shapes* first, const abut_shapes* second, Action action) {
  abut_finder& self = required(handle, "finder");
  // The search reads from their memory, so a sink that uses the handle must not reach them.
  std::array<ShapeReader, 2> readers = std::move(self.readers);
  const auto search_in = [&]<std::size_t D>(PairFinder<D>& finder) {
    readers[0].visit<D>(required(first, "first"), [&](auto shapes) {
      if (!second) return action(finder, shapes);
      readers[1].visit<D>(*second, [&](auto others) { action(finder, shapes, others); });
    });
  };
  std::visit(search_in, self.finder);
  self.readers = std::move(readers);  // had a sink destroyed the handle, the search would have thrown
}

const abut_pair* to_c(std::span<const Pair> pairs) {
  static_assert(sizeof(abut_pair) == sizeof(Pair) && offsetof(abut_pair, b) == offsetof(Pair, b));
  return reinterpret_cast<const abut_pair*>(pairs.data());
}

}  // namespace

abut_status abut_finder_create(int dimensions, const abut_options* options, abut_finder** finder,
                               abut_error* error) {
  return guarded(error, [&] {
    required(finder, "finder") = nullptr;
    *finder = new abut_finder(dimensions, options);
  });
}

void abut_finder_destroy(abut_finder* finder) { delete finder; }

abut_status abut_finder_find(abut_finder* finder, const abut_shapes* first, const abut_shapes* second,
                             const abut_pair** pairs, size_t* count, abut_error* error) {
  return guarded(error, [&] {
    required(count, "count") = 0;
    required(pairs, "pairs") = nullptr;
    search(finder, first, second, [&](auto& any, auto... sets) {
      const std::span<const Pair> found = any.find(sets...);
      *pairs = to_c(found);
      *count = found.size();
    });
  });
}

abut_status abut_finder_count(abut_finder* finder, const abut_shapes* first, const abut_shapes* second,
                              uint64_t* count, abut_error* error) {
  return guarded(error, [&] {
    required(count, "count") = 0;
    search(finder, first, second, [&](auto& any, auto... sets) { *count = any.count(sets...); });
  });
}

abut_status abut_finder_stream(abut_finder* finder, const abut_shapes* first, const abut_shapes* second,
                               abut_pair_sink sink, void* context, abut_error* error) {
  return guarded(error, [&] {
    required(sink, "sink");
    const auto pass_on = [&](std::span<const Pair> pairs) {
      return sink(context, to_c(pairs), pairs.size());
    };
    search(finder, first, second, [&](auto& any, auto... sets) { any.stream(sets..., pass_on); });
  });
}

// Neighbour lists. Python allocates the arrays between `search` and `write`, because NumPy asks the system
// for huge pages, and touching a long list's memory for the first time is much of its cost.
#include <array>
#include <cstddef>
#include <span>
#include <stdexcept>

#include <abut/neighbors.hpp>

#include "bindings.hpp"
#include "cell.hpp"
#include "table.hpp"
#include "threads.hpp"
#include "view.hpp"

namespace abut::python {
namespace {

/// A packed array's memory, or none for None.
View packed_view(nb::handle array, int flags) {
  if (array.is_none()) return {};
  View view(array, flags);
  if (!view) throw std::invalid_argument("an array is not packed");
  return view;
}

template <class Item>
void point_at(std::span<Item>& items, const View& view) {
  items = {static_cast<Item*>(view->buf), view->len / sizeof(Item)};
}

/// For one caller at a time.
class Neighbors {
public:
  /// `cutoffs` is None, or a packed array of doubles that takes the place of `cutoff`.
  std::size_t search(Table& points, double cutoff, nb::handle cutoffs, Table* cell, unsigned periodic_axes,
                     bool full, unsigned threads) {
    const View each = packed_view(cutoffs, PyBUF_SIMPLE);
    const nb::gil_scoped_release released;
    threads_ = Threads(threads);
    const auto search_in = [&]<std::size_t D>(NeighborFinder<D>& finder) {
      points.conform<D, double>();
      NeighborOptions<D> options{.full = full, .executor = &threads_};
      if (cell) options.cell = cell_of<D>(*cell, periodic_axes);
      if (!each) return finder.search(points.vectors<D, double>(), cutoff, options);
      std::span<const double> list;
      point_at(list, each);
      return finder.search(points.vectors<D, double>(), list, options);
    };
    is_flat_ = (cell && points.dimensions() == 0 ? *cell : points).dimensions() == 2;
    return is_flat_ ? search_in(flat_) : search_in(solid_);
  }

  /// Each is an array to fill, or None.
  void write(nb::handle i, nb::handle j, nb::handle shifts, nb::handle vectors, nb::handle distances) {
    const auto room = [](nb::handle array) { return packed_view(array, PyBUF_WRITABLE); };
    const std::array views{room(i), room(j), room(shifts), room(vectors), room(distances)};
    const nb::gil_scoped_release released;
    const auto write_from = [&]<std::size_t D>(NeighborFinder<D>& finder) {
      NeighborArrays<D> arrays;
      point_at(arrays.i, views[0]);
      point_at(arrays.j, views[1]);
      point_at(arrays.shifts, views[2]);
      point_at(arrays.vectors, views[3]);
      point_at(arrays.distances, views[4]);
      finder.write(arrays);
    };
    is_flat_ ? write_from(flat_) : write_from(solid_);
  }

private:
  Threads threads_{1};
  NeighborFinder<2> flat_;
  NeighborFinder<3> solid_;
  bool is_flat_ = false;
};

}  // namespace

void bind_neighbors(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<Neighbors>(module, "Neighbors")
      .def(nb::init<>())
      .def("search", &Neighbors::search, "points"_a, "cutoff"_a, "cutoffs"_a.none(), "cell"_a.none(),
           "periodic_axes"_a, "full"_a, "threads"_a)
      .def("write", &Neighbors::write, "i"_a.none(), "j"_a.none(), "shifts"_a.none(), "vectors"_a.none(),
           "distances"_a.none());
}

}  // namespace abut::python

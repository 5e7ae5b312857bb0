// Neighbour lists. Python allocates the arrays between `search` and `write`, because NumPy asks the system
// for huge pages, and touching a long list's memory for the first time is much of its cost.
#include <array>
#include <cstddef>
#include <cstdint>

#include <abut/neighbors.hpp>

#include "bindings.hpp"
#include "cell.hpp"
#include "table.hpp"
#include "view.hpp"

namespace abut::python {
namespace {

/// For one caller at a time.
class Neighbors {
public:
  /// `cutoffs` is None, or a packed array of doubles that takes the place of `cutoff`.
  std::size_t search(Table& points, double cutoff, nb::handle cutoffs, Table* cell, unsigned periodic_axes,
                     bool full, unsigned threads) {
    const View each = packed_view(cutoffs, PyBUF_SIMPLE);
    const nb::gil_scoped_release released;
    const auto search_in = [&]<std::size_t D>(NeighborFinder<D>& finder) {
      points.conform<D, double>();
      NeighborOptions<D> options{.full = full, .threads = threads};
      if (cell) options.cell = cell_of<D>(*cell, periodic_axes);
      if (!each) return finder.search(points.vectors<D, double>(), cutoff, options);
      return finder.search(points.vectors<D, double>(), each.items<const double>(), options);
    };
    is_flat_ = (cell && points.dimensions() == 0 ? *cell : points).dimensions() == 2;
    return is_flat_ ? search_in(flat_) : search_in(solid_);
  }

  /// Each is an array to fill, or None.
  void write(nb::handle i, nb::handle j, nb::handle shifts, nb::handle vectors, nb::handle distances) {
    const auto room = [](nb::handle array) { return packed_view(array, PyBUF_WRITABLE); };
    const std::array<View, 5> views{room(i), room(j), room(shifts), room(vectors), room(distances)};
    const nb::gil_scoped_release released;
    const auto write_from = [&]<std::size_t D>(NeighborFinder<D>& finder) {
      finder.write({views[0].items<std::uint32_t>(), views[1].items<std::uint32_t>(),
                    views[2].items<std::array<std::int32_t, D>>(), views[3].items<std::array<double, D>>(),
                    views[4].items<double>()});
    };
    is_flat_ ? write_from(flat_) : write_from(solid_);
  }

private:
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

#include "periodic/lattice.hpp"

#include <limits>
#include <string>

#include <abut/error.hpp>

#include "geometry/casts.hpp"
#include "geometry/validation.hpp"
#include "support/errors.hpp"

namespace abut::detail {
namespace {

/// A cell is flat if rounding leaves a coordinate with more error than this, for each period.
constexpr double max_tolerance = 1e-4;
/// Each round of shortening at least halves a vector, so this many undo any skew that a Shift can hold.
constexpr int max_shortening_rounds = 64;

[[noreturn]] void reject_flat_cell() {
  fail(Error::Cause::bad_argument, Error::no_index,
       "the cell is flat: the vectors of its periodic axes must be independent, and none may be zero");
}

template <std::size_t D>
void subtract_multiple(std::array<double, D>& from, double times, const std::array<double, D>& vector) {
  for (std::size_t d = 0; d < D; ++d) from[d] -= times * vector[d];
}

template <std::size_t D>
std::array<double, D> divided(std::array<double, D> vector, double divisor) {
  for (double& x : vector) x /= divisor;
  return vector;
}

}  // namespace

template <std::size_t D>
Lattice<D>::Lattice(const PeriodicCell<D>& cell) : periodic_(cell.periodic) {
  if (cell.periodic == decltype(cell.periodic){} && cell.vectors != decltype(cell.vectors){})
    fail(Error::Cause::bad_argument, Error::no_index,
         "the cell has vectors but no periodic axis: set its `periodic` flags, or for open space leave the "
         "vectors zero");
  for (std::size_t k = 0; k < D; ++k) {
    basis_[k][k] = 1;
    if (!periodic_[k]) continue;
    require_within(cell.vectors[k], largest_sphere_value<double>, "cell vector", k);
    vectors_[k] = cell.vectors[k];
    if (!(length(vectors_[k]) >= std::numeric_limits<double>::min())) reject_flat_cell();
  }
  shorten_basis();
  find_duals();
  find_tolerance();
}

template <std::size_t D>
auto Lattice<D>::period(std::size_t k) const -> Vector {
  Vector sum{};
  for (std::size_t m = 0; m < D; ++m) subtract_multiple(sum, -basis_[k][m], vectors_[m]);
  return sum;
}

/// Gauss's reduction, on each two vectors. It leaves an ordinary triclinic cell alone, so that shapes inside
/// that need not be moved.
template <std::size_t D>
void Lattice<D>::shorten_basis() {
  bool changed = true;
  for (int round = 0; changed && round < max_shortening_rounds; ++round) {
    changed = false;
    for (std::size_t k = 0; k < D; ++k) {
      if (!periodic_[k]) continue;
      const Vector along = period(k);
      const double size = length(along);
      for (std::size_t m = 0; m < D; ++m) {
        const double times = dot(period(m), divided(along, size)) / size;
        if (m == k || std::abs(times) <= 1) continue;
        if (!(std::abs(times) < max_shift)) reject_flat_cell();
        subtract_multiple(basis_[m], std::round(times), basis_[k]);
        changed = true;
      }
    }
  }
  for (std::size_t m = 0; m < D; ++m) {
    double sum = 0;
    for (std::size_t k = 0; k < D; ++k) sum += std::abs(basis_[k][m]);
    if (!(sum < max_shift)) reject_flat_cell();
    shift_per_period_ = std::max(shift_per_period_, sum);
  }
}

/// A dual is at right angles to the other periods and to the open directions. This is Gram and Schmidt's way
/// to it, which leaves an exact zero on an axis along which no vector runs.
template <std::size_t D>
void Lattice<D>::find_duals() {
  Matrix periods;
  for (std::size_t k = 0; k < D; ++k) periods[k] = period(k);
  for (std::size_t k = 0; k < D; ++k) {
    if (!periodic_[k]) continue;
    Matrix units{};
    std::size_t count = 0;
    for (std::size_t turn = 1; turn <= D; ++turn) {  // axis k itself comes last
      const std::size_t m = (k + turn) % D;
      if (!periodic_[m]) continue;
      Vector rest = periods[m];
      for (int pass = 0; pass < 2; ++pass)  // the second takes out the rounding of the first
        for (std::size_t u = 0; u < count; ++u) subtract_multiple(rest, dot(rest, units[u]), units[u]);
      units[count++] = divided(rest, length(rest));
    }
    duals_[k] = divided(units[count - 1], dot(units[count - 1], periods[k]));
    for (std::size_t d = 0; d < D; ++d) absolute_duals_[k][d] = std::abs(duals_[k][d]);
  }
}

/// Measures how far a period is from moving its own coordinate by 1 and the others by 0, and adds the
/// rounding of its offset. So nothing rests on how well the duals were found.
template <std::size_t D>
void Lattice<D>::find_tolerance() {
  constexpr double rounding = 8 * std::numeric_limits<double>::epsilon(), safety = 8;
  double error = rounding;
  for (std::size_t m = 0; m < D; ++m) {
    if (!periodic_[m]) continue;
    Shift one_period{};
    one_period[m] = 1;
    const Shift shift = shift_of(one_period);
    const Vector moved = offset(shift), terms = magnitude(shift);
    for (std::size_t k = 0; k < D; ++k)
      error += std::abs(dot(duals_[k], moved) - (k == m ? 1 : 0)) + rounding * dot(absolute_duals_[k], terms);
  }
  tolerance_ = safety * error;
  if (!(tolerance_ <= max_tolerance)) reject_flat_cell();
}

void reject_images() {
  fail(Error::Cause::too_many, Error::no_index,
       "the search reaches so far across the cell that it needs more than " + std::to_string(max_images) +
           " periodic images; check the units of the cell");
}

template class Lattice<2>;
template class Lattice<3>;

}  // namespace abut::detail

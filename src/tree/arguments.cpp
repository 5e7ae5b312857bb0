#include "tree/arguments.hpp"

#include <string>

#include "geometry/search_boxes.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {

void reject_max_distance(double max_distance) {
  if (std::isnan(max_distance)) fail(Error::Cause::not_a_number, Error::no_index, "max_distance is NaN");
  fail(Error::Cause::bad_argument, Error::no_index, "max_distance is negative");
}

void reject_offset(std::size_t plane) {
  fail(Error::Cause::not_a_number, plane, "plane " + std::to_string(plane) + ": offset is NaN");
}

void require_own_structures(const Options& options, std::string_view owner) {
  require_valid(options);
  const auto reject_option = [&](const std::string& option) {
    fail(Error::Cause::bad_option, Error::no_index,
         option + " must be left at its default: a " + std::string(owner) + " chooses its own structures");
  };
  if (options.method != Method::automatic)
    reject_option("method (" + std::string(name(options.method)) + ")");
  if (options.cell_size != 0) reject_option("cell_size");
}

template <std::size_t D, class T>
void require_valid_batch(const ShapeSpan<D, T>& shapes, std::string_view place) {
  require_indexable(shapes.size);
  if (shapes.size == 0 || check_and_bound<D, T>(shapes, {}, nullptr)) return;
  for (std::size_t i = 0; i < shapes.size; ++i)
    shapes.boxes ? require_valid(shapes.boxes[i], i, place) : require_valid(shapes.spheres[i], i, place);
}
ABUT_INSTANTIATE_FUNCTION(require_valid_batch);

void require_rows(std::size_t places, std::size_t points, std::size_t k) {
  require_indexable(points);
  if (points == 0 ? places == 0 : places % points == 0 && places / points == k) return;
  fail(Error::Cause::bad_argument, Error::no_index,
       "there are " + std::to_string(places) + " places for neighbours, but each of the " +
           std::to_string(points) + " points needs " + std::to_string(k));
}

}  // namespace abut::detail

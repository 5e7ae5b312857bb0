#include "finder/check_shapes.hpp"

#include <abut/groups.hpp>

#include "geometry/search_boxes.hpp"
#include "geometry/validation.hpp"
#include "support/assert.hpp"
#include "support/instantiate.hpp"

namespace abut::detail {

template <std::size_t D, class T>
void check_shapes(const ShapeSpan<D, T>& shapes, OverlapRule rule, Box<D, T>* boxes, std::string_view place,
                  const Workers& workers, std::span<const std::uint32_t> labels) {
  if (shapes.size == 0) return;
  const auto check = [&](std::size_t begin, std::size_t end) {
    with_shapes(shapes, [&](const auto* items) {
      if (check_and_bound<D, T>({items + begin, end - begin}, rule, boxes ? boxes + begin : nullptr)) return;
      for (std::size_t i = begin; i < end; ++i) {
        if (!labels.empty() && labels[i] == no_group) continue;
        require_valid(items[i], i, place);
        if (boxes) boxes[i] = rule.search_box(items[i]);
      }
      ABUT_ASSERT(!labels.empty());  // or else the kernel refused shapes that are valid
    });
  };
  workers.for_work(shapes.size, shapes_per_worker).split(shapes.size, check);
}

ABUT_INSTANTIATE_FUNCTION(check_shapes);

}  // namespace abut::detail

#include "finder/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "finder/suite.hpp"

namespace abut::testing {

template <class Space>
auto Inputs<Space>::box(Kind kind, std::size_t among) -> Box<D, T> {
  using Limits = std::numeric_limits<T>;
  const double side = std::pow(static_cast<double>(among), 1.0 / D);
  const double scale = kind == Kind::scales     ? std::exp2(random_.between(-30, 30))
                       : kind == Kind::tiny     ? Limits::min()
                       : kind == Kind::far_away ? 4 * Limits::epsilon() * 1e12
                                                : 1;
  Box<D, T> result;
  for (std::size_t d = 0; d < D; ++d) {
    double low = (random_.unit() - 0.5) * side, size = 2 * random_.unit();
    if (kind == Kind::lattice) low = std::floor(2 * low), size = std::floor(1.5 * size);
    const double origin = kind != Kind::far_away ? 0 : d == 0 ? 1e12 : -1e12;
    result.min[d] = static_cast<T>(origin + low * scale);
    result.max[d] = static_cast<T>(origin + (low + size) * scale);

    if (kind != Kind::extremes || random_.below(10) != 0) continue;
    constexpr std::array<T, 8> extremes = {
        Limits::max(), Limits::lowest(), Limits::denorm_min(), -T{0}, T{0}, T{1e30F}, -T{1e30F}, T{1e10F}};
    const T extreme = extremes[random_.below(extremes.size())];
    const std::size_t how = random_.below(5);
    if (how == 0) result.min[d] = result.max[d] = extreme;
    if (how == 1)
      result.min[d] = std::min(result.min[d], extreme), result.max[d] = std::max(result.max[d], extreme);
    if (how == 2 || how == 4) result.min[d] = -Limits::infinity();
    if (how == 3 || how == 4) result.max[d] = Limits::infinity();
  }
  return result;
}

template <class Space>
auto Inputs<Space>::boxes(std::size_t count, Kind kind) -> Boxes {
  Boxes result(count);
  for (Box<D, T>& each : result) each = box(kind, count);
  return result;
}

template <class Space>
auto Inputs<Space>::spheres(std::size_t count, Kind kind) -> std::vector<Sphere<D, T>> {
  const auto in_range = [](double x) { return static_cast<T>(std::clamp(x, -1e38, 1e38)); };
  std::vector<Sphere<D, T>> result;
  for (const Box<D, T>& each : boxes(count, kind)) {
    Sphere<D, T>& sphere = result.emplace_back();
    for (std::size_t d = 0; d < D; ++d) sphere.center[d] = in_range(each.min[d]);
    sphere.radius = in_range((double{each.max[0]} - each.min[0]) / 2);
  }
  return result;
}

template <class Space>
void Inputs<Space>::move(Boxes& boxes, double distance) {
  for (Box<D, T>& each : boxes) {
    for (std::size_t d = 0; d < D; ++d) {
      const T shift = random_.between(-distance, distance), growth = random_.between(-distance, distance) / 4;
      each.min[d] += shift;
      each.max[d] = std::max(each.min[d], each.max[d] + shift + growth);
    }
  }
}

template <class Space>
void Inputs<Space>::advance(Boxes& boxes, Kind kind) {
  const auto any = [&]() -> Box<D, T>& { return boxes[random_.below(boxes.size())]; };
  switch (random_.below(10)) {
    case 0:
      break;
    case 1:
      any() = box(kind, boxes.size());
      break;
    case 2:
      boxes = this->boxes(boxes.size(), kind);
      break;
    case 3:
      boxes.insert(boxes.begin() + 1, 3, box(kind, boxes.size()));
      break;
    case 4:
      boxes.erase(boxes.begin() + static_cast<std::ptrdiff_t>(random_.below(boxes.size())));
      break;
    case 5:
      std::swap(any(), boxes.front());
      break;
    default:
      if (kind != Kind::lattice) return move(boxes, 0.05);
      for (int i = 0; i < 10; ++i) {  // whole steps, so that boxes start and stop touching exactly
        Box<D, T>& each = any();
        const std::size_t d = random_.below(D);
        const T step = random_.below(2) == 0 ? -1 : 1;
        each.min[d] += step, each.max[d] += step;
      }
  }
}

template <class Space>
auto Inputs<Space>::cubes(std::size_t count, double low, double high) -> Boxes {
  Box<D, T> cube;
  cube.min.fill(static_cast<T>(low));
  cube.max.fill(static_cast<T>(high));
  return Boxes(count, cube);
}

template <class Space>
auto Inputs<Space>::converted(const std::vector<Box<D>>& boxes) -> Boxes {
  Boxes result(boxes.size());
  for (std::size_t i = 0; i < boxes.size(); ++i)
    for (std::size_t d = 0; d < D; ++d)
      result[i].min[d] = boxes[i].min[d], result[i].max[d] = boxes[i].max[d];
  return result;
}

template class Inputs<Space<2, float>>;
template class Inputs<Space<3, float>>;
template class Inputs<Space<2, double>>;
template class Inputs<Space<3, double>>;

}  // namespace abut::testing

#include "cli/compare/workload.hpp"

#include <algorithm>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include <fmt/format.h>

#include <abut/pair_finder.hpp>

#include "cli/progress.hpp"
#include "measuring/clocks.hpp"
#include "measuring/double_loop.hpp"
#include "scenes/random.hpp"

namespace abut::cli {
namespace {

/// The time spent on summing up the answer is not the method's, and is left out.
template <class Finder, class Shapes>
Frame timed_search(Finder& finder, const Shapes& shapes, bool by_processor) {
  Frame frame;
  double checking = 0;
  const measuring::WorkTimer work;
  const measuring::Stopwatch wall;
  finder.stream(shapes, [&](std::span<const Pair> pairs) {
    const measuring::Stopwatch paused;
    frame.pairs.add(pairs);
    checking += paused.seconds();
    return true;
  });
  frame.seconds = by_processor ? work.seconds(checking) : wall.seconds() - checking;
  frame.stats = finder.stats();
  return frame;
}

/// A function that searches a list of shapes, with the same finder on every call.
template <template <std::size_t, class> class Kind, std::size_t D, class T>
std::function<Frame(const std::vector<Kind<D, T>>&)> searcher_for(const Contender& contender) {
  const auto with = [by_processor = contender.is_timed_by_processor()](const auto& finder) {
    return [finder, by_processor](const std::vector<Kind<D, T>>& shapes) {
      return timed_search(*finder, shapes, by_processor);
    };
  };
  if (contender.double_loop) return with(std::make_shared<measuring::DoubleLoop>(contender.options));
  return with(std::make_shared<PairFinder<D, T>>(contender.options));
}

/// One shape at random from each of `count` equal stretches: a fixed stride could fall in step with a
/// lattice.
template <class Shape>
std::vector<Shape> sample_of(const std::vector<Shape>& shapes, std::size_t count) {
  scenes::Random random(count);
  std::vector<Shape> sample(count);
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t begin = i * shapes.size() / count, end = (i + 1) * shapes.size() / count;
    sample[i] = shapes[begin + random.below(end - begin)];
  }
  return sample;
}

template <template <std::size_t, class> class Kind, std::size_t D, class T>
Run still_run(const std::vector<Kind<D, T>>& shapes, const Contender& contender, std::size_t sample_size) {
  return [search = searcher_for<Kind, D, T>(contender), sample = sample_of(shapes, sample_size)] {
    return search(sample);
  };
}

template <std::size_t D>
Run moving_run(const scenes::Scene<D>& first_frame, const Contender& contender) {
  return [search = searcher_for<Box, D, float>(contender), scene = first_frame]() mutable {
    const Frame frame = search(scene.boxes);
    scene.step();
    return frame;
  };
}

template <std::size_t D>
Workload scene_workload_in(const SceneChoice& choice) {
  scenes::Scene<D> scene = make_scene<D>(choice);
  const bool moves = scene.moving > 0;
  return {fmt::format("{}: {} boxes in {}D", choice.name, with_commas(choice.size), D), choice.size, moves,
          [scene = std::move(scene)](const Contender& contender, std::size_t sample_size) {
            return sample_size == scene.boxes.size() ? moving_run(scene, contender)
                                                     : still_run(scene.boxes, contender, sample_size);
          }};
}

}  // namespace

Workload file_workload(const std::string& name, io::Dataset dataset) {
  const std::size_t size = dataset.size();
  const char* const kind = !dataset.has_spheres()      ? "boxes"
                           : dataset.dimensions() == 2 ? "circles"
                                                       : "spheres";
  std::string description =
      fmt::format("{}: {} {} in {}D", name, with_commas(size), kind, dataset.dimensions());
  if (dataset.in_degrees) description += ", on a flat map that does not wrap";
  if (!dataset.images.empty()) description += ", of all the images together";
  return {std::move(description), size, false,
          [shapes = std::move(dataset.shapes)](const Contender& contender, std::size_t sample_size) {
            return std::visit([&](const auto& list) { return still_run(list, contender, sample_size); },
                              shapes);
          }};
}

Workload scene_workload(const SceneChoice& choice) {
  return dimensions_of(choice) == 2 ? scene_workload_in<2>(choice) : scene_workload_in<3>(choice);
}

}  // namespace abut::cli

// Tree's and World's queries against the libraries that are made for them: Embree for rays, and nanoflann for
// points. Also what it costs to build a Tree, culling by planes, and batches against loops.
#include <fmt/format.h>

#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <stdexcept>

#include <abut/abut.hpp>

#include "contestants/peers.hpp"
#include "contestants/tree.hpp"
#include "contestants/world.hpp"
#include "harness/cases.hpp"
#include "harness/memory.hpp"
#include "scenes/scenes.hpp"
#include "suites/plain_race.hpp"
#include "suites/query_race.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

/// The seconds that one run of each takes. An empty one is not measured.
std::vector<double> race_works(const std::vector<std::function<void()>>& works, std::size_t frames) {
  std::vector<Entrant> entrants;
  entrants.reserve(works.size());
  for (const auto& work : works)
    entrants.push_back({.name = "",
                        .run_lap = [&work] { return Lap{1, seconds_in(Clock::thread, work)}; },
                        .frames = work ? frames : 0,
                        .patience = 0.5});
  std::vector<double> seconds;
  for (const Timing& timing : race(entrants)) seconds.push_back(timing.mean());
  return seconds;
}

/// A table of Tree and World against one peer.
class PeerRace {
public:
  explicit PeerRace(const char* peer)
      : names_{"Tree", "World", peer},
        table_{{"case", "query", "Tree", "World", peer, "Tree's lead", "World's lead"}} {}

  /// The indexes are in the order of the columns.
  template <std::size_t D>
  void race(const std::string& name, const Indexes<D>& indexes, Query kind,
            const std::vector<Probe<D>>& probes) {
    add(name, name_of(kind), race_kind(name, indexes, names_, kind, probes));
  }

  void add(const std::string& name, const std::string& query, const std::vector<double>& times) {
    table_.add({name, query, times[0], times[1], times[2], Entry::ratio(times[2] / times[0]),
                Entry::ratio(times[2] / times[1])});
    leads_[query].add(name, times[2] / times[0]);
  }

  void report_to(Report& report, const std::string& stem, const std::string& explanation) const {
    if (table_.rows.empty()) return;
    report.heading(stem, explanation);
    report.table(stem, table_);
    for (const auto& [query, leads] : leads_)
      report.at_least(fmt::format("Tree against {}, {}, geometric mean", names_[2], query),
                      leads.geometric_mean(), 2);
  }

private:
  std::vector<std::string_view> names_;
  Table table_;
  std::map<std::string, Summary> leads_;
};

struct TreeResults {
  PeerRace rays{"Embree"}, points{"nanoflann"};
  Table builds{{"case", "ms", "ns a box", "bytes a box", "peak bytes a box"}};
  Table culling{{"case", "boxes kept", "Tree", "World", "plain loop"}};
  Table batches{
      {"case", "query", "Tree, loop", "Tree, batch", "gain", "World, loop", "World, batch", "its gain"}};
};

std::size_t probe_count(const Settings& settings) { return settings.quick ? 50 : 10'000; }

void race_rays(std::string_view scene, std::size_t n, const Settings& settings, TreeResults& results) {
  const std::string name = "rays/" + case_name(scene, 3, n);
  if (!settings.wants_case(name)) return;
  show_progress(name);
  const std::vector<Box<3>> boxes = scenes::make<3>(scene, n).boxes;
  Indexes<3> indexes;
  indexes.push_back(std::make_unique<TreeIndex<3>>(boxes));
  indexes.push_back(make_world_index<3>(boxes));
  indexes.push_back(settings.peers ? make_peer_index<3>("Embree", boxes) : nullptr);
  const auto probes = make_probes<3>(boxes, probe_count(settings));
  for (const Query kind : {Query::ray, Query::any_hit}) results.rays.race(name, indexes, kind, probes);
}

/// A processor learns the branches that a build of up to a few thousand points takes, if it is repeated. It
/// cannot learn those of this many.
constexpr std::size_t unlearnable_points = 50'000;

template <std::size_t D>
std::vector<Point<D>> centres_of(const scenes::Scene<D>& scene) {
  std::vector<Point<D>> points(scene.bodies.size());
  std::ranges::transform(scene.bodies, points.begin(), [](const auto& body) { return body.centre; });
  return points;
}

/// Nanoseconds a point to build a tree of each of the clouds in turn, for Tree, World and the peer.
template <std::size_t D>
std::vector<double> race_builds(std::span<const std::vector<Point<D>>> clouds, bool has_peer,
                                std::size_t frames) {
  const auto for_each_cloud = [clouds](auto build) { return [=] { std::ranges::for_each(clouds, build); }; };
  std::vector<std::function<void()>> builds(3);
  builds[0] = for_each_cloud([](const auto& points) { const Tree<D> tree(points); });
  if (has_peer) builds[2] = for_each_cloud([](const auto& points) { make_peer_cloud<D>(points); });
  std::vector<double> times = race_works(builds, frames);
  for (double& time : times) time *= 1e9 / static_cast<double>(clouds.size() * clouds[0].size());
  return times;
}

/// The points are the centres of the scene's boxes.
template <std::size_t D>
void race_points(std::string_view scene, std::size_t n, const Settings& settings, TreeResults& results) {
  const std::string name = "points/" + case_name(scene, D, n);
  if (!settings.wants_case(name)) return;
  show_progress(name);
  scenes::Scene<D> made = scenes::make<D>(scene, n);
  const auto probes = make_probes<D>(made.boxes, probe_count(settings));
  const std::vector<Point<D>> points = centres_of(made);
  for (std::size_t i = 0; i < n; ++i) made.boxes[i].min = made.boxes[i].max = points[i];

  Indexes<D> indexes;
  indexes.push_back(std::make_unique<TreeIndex<D>>(points));
  indexes.push_back(make_world_index<D>(made.boxes));
  indexes.push_back(settings.peers ? make_peer_cloud<D>(points) : nullptr);

  const bool has_peer = indexes[2] != nullptr;
  std::vector<std::vector<Point<D>>> clouds{points};
  const std::vector<double> again = race_builds<D>(clouds, has_peer, settings.frames_for(n));
  while (clouds.size() * n < unlearnable_points)
    clouds.push_back(centres_of(scenes::make<D>(scene, n, clouds.size() + 1)));
  results.points.add(
      name, "build",
      clouds.size() == 1 ? again : race_builds<D>(clouds, has_peer, settings.frames_for(clouds.size() * n)));
  results.points.add(name, "build-again", again);
  for (const Query kind : {Query::nearest_1, Query::nearest_8})
    results.points.race(name, indexes, kind, probes);
}

template <std::size_t D>
void time_build(std::size_t n, const Settings& settings, TreeResults& results) {
  const std::string name = "build/" + case_name("uniform", D, n);
  if (!settings.wants_case(name)) return;
  show_progress(name);
  const std::vector<Box<D>> boxes = scenes::make<D>("uniform", n).boxes;
  Tree<D> kept;
  const HeapUse heap = heap_use_of([&] { kept = Tree<D>(boxes); });
  const double seconds = race_works({[&] { const Tree<D> tree(boxes); }}, settings.frames_for(n))[0];
  const auto for_each_box = [&](auto total) { return static_cast<double>(total) / static_cast<double>(n); };
  results.builds.add(
      {name, seconds * 1e3, for_each_box(seconds * 1e9), for_each_box(heap.kept), for_each_box(heap.peak)});
}

World<3> world_of(std::span<const Box<3>> boxes) {
  World<3> world;
  std::vector<Id> ids(boxes.size());
  std::vector<std::uint64_t> users(boxes.size());
  std::iota(users.begin(), users.end(), 0);
  world.add(boxes, ids, {}, users);
  world.prepare_queries();
  return world;
}

/// A camera in the middle of one face of a cube looks along z, and sees about a seventh of the cube.
std::array<Plane<3>, 6> frustum_in(float side) {
  constexpr float spread = 0.375F;  // the tangent of half its angle
  const float middle = side / 2;
  return {{{{1, 0, -spread}, middle},
           {{-1, 0, -spread}, -middle},
           {{0, 1, -spread}, middle},
           {{0, -1, -spread}, -middle},
           {{0, 0, -1}, -0.01F * side},
           {{0, 0, 1}, 0.885F * side}}};
}

bool is_outside(const Box<3>& box, const Plane<3>& plane) {
  double innermost = 0;
  for (std::size_t d = 0; d < 3; ++d)
    innermost += double{plane.normal[d]} * (plane.normal[d] > 0 ? box.min[d] : box.max[d]);
  return innermost > plane.offset;
}

void race_culling(std::size_t n, const Settings& settings, TreeResults& results) {
  const std::string name = "culling/" + case_name("uniform", 3, n);
  if (!settings.wants_case(name)) return;
  show_progress(name);
  const UniformShapes<3> shapes(n);
  const auto frustum = frustum_in(static_cast<float>(shapes.side));
  const Tree<3> tree(shapes.boxes);
  const World<3> world = world_of(shapes.boxes);

  // Each fills a list of what is to be drawn.
  std::array<std::vector<std::uint64_t>, 3> lists;
  const auto by_tree = [&] {
    lists[0].clear();
    tree.query_each(frustum, [&](std::uint32_t index) { lists[0].push_back(index); });
  };
  const auto by_world = [&] {
    lists[1].clear();
    world.query_each(frustum, [&](Id, std::uint64_t index) { lists[1].push_back(index); });
  };
  const auto by_loop = [&] {
    lists[2].clear();
    for (std::size_t i = 0; i < n; ++i)
      if (std::ranges::none_of(frustum,
                               [&](const Plane<3>& plane) { return is_outside(shapes.boxes[i], plane); }))
        lists[2].push_back(i);
  };
  const std::vector<double> seconds = race_works({by_tree, by_world, by_loop}, settings.frames_or(200));
  for (auto& list : lists) std::ranges::sort(list);
  if (lists[0] != lists[2] || lists[1] != lists[2])
    throw std::runtime_error(name + ": Tree, World and the plain loop keep different boxes");
  results.culling.add(
      {name, Entry::count(lists[0].size()), seconds[0] * 1e3, seconds[1] * 1e3, seconds[2] * 1e3});
}

/// The same questions to a Tree or a World, by a loop and by a batch. Both keep every answer.
template <class Asked>
class BatchRace {
public:
  BatchRace(const Asked& asked, const std::vector<Probe<3>>& probes) : asked_(asked) {
    for (const auto& [box, ray] : probes) {
      boxes_.push_back(box);
      origins_.push_back(ray.origin);
      deltas_.push_back(ray.delta);
    }
  }

  /// Nanoseconds a question for the loop and for the batch.
  std::array<double, 2> run(Query kind, std::size_t frames) const {
    const std::size_t n = origins_.size();
    if (kind == Query::box) {
      const auto loop = [&](auto& found) {
        found.clear();
        for (std::uint32_t i = 0; i < n; ++i)
          asked_.query_each(boxes_[i], [&](auto... name) { found.push_back({i, name...}); });
      };
      return compare(decltype(asked_.query_many(boxes_))(), frames, loop,
                     [&](auto& found) { found = asked_.query_many(boxes_); });
    }
    if (kind == Query::ray) {
      const auto loop = [&](auto& hits) {
        for (std::size_t i = 0; i < n; ++i) hits[i] = asked_.raycast(origins_[i], deltas_[i]);
      };
      return compare(std::vector<std::optional<typename Asked::Hit>>(n), frames, loop,
                     [&](auto& hits) { asked_.raycast_many(origins_, deltas_, hits); });
    }
    if (kind == Query::any_hit) {
      const auto loop = [&](auto& blocked) {
        for (std::size_t i = 0; i < n; ++i) blocked[i] = asked_.raycast_any(origins_[i], deltas_[i]);
      };
      return compare(std::vector<std::uint8_t>(n), frames, loop,
                     [&](auto& blocked) { asked_.raycast_any_many(origins_, deltas_, blocked); });
    }
    const std::size_t k = neighbors_of(kind);
    const auto loop = [&](auto& rows) {
      for (std::size_t i = 0; i < n; ++i) asked_.nearest(origins_[i], std::span(rows).subspan(i * k, k));
    };
    return compare(std::vector<typename Asked::Neighbor>(n * k), frames, loop,
                   [&](auto& rows) { asked_.nearest_many(origins_, k, rows); });
  }

private:
  static void put_in_order(std::vector<Pair>& pairs) { std::sort(pairs.begin(), pairs.end()); }
  static void put_in_order(std::vector<World<3>::Match>& matches) {
    std::ranges::sort(matches, {}, [](const auto& match) { return std::pair(match.query, match.id); });
  }
  static void put_in_order(auto& /*one answer for each question*/) {}

  std::array<double, 2> compare(auto of_loop, std::size_t frames, auto loop, auto batch) const {
    auto of_batch = of_loop;
    loop(of_loop);
    batch(of_batch);
    put_in_order(of_loop);
    if (of_loop != of_batch) throw std::runtime_error("a batch's answers are not those of a loop");
    const auto seconds = race_works({[&] { loop(of_loop); }, [&] { batch(of_batch); }}, frames);
    const double scale = 1e9 / static_cast<double>(origins_.size());
    return {seconds[0] * scale, seconds[1] * scale};
  }

  const Asked& asked_;
  std::vector<Box<3>> boxes_;
  std::vector<Point<3>> origins_, deltas_;
};

void race_batches(std::size_t n, std::size_t questions, const Settings& settings, TreeResults& results) {
  const std::string name = "batches/" + case_name("uniform", 3, n) + "/" + short_count(questions);
  if (!settings.wants_case(name)) return;
  show_progress(name);
  const std::vector<Box<3>> boxes = scenes::make<3>("uniform", n).boxes;
  const auto probes = make_probes<3>(boxes, questions);
  const Tree<3> tree(boxes);
  const World<3> world = world_of(boxes);
  const std::size_t frames = settings.frames_or(std::max<std::size_t>(4, 100'000 / questions));
  for (const Query kind : {Query::box, Query::ray, Query::any_hit, Query::nearest_8}) {
    const auto [tree_loop, tree_batch] = BatchRace(tree, probes).run(kind, frames);
    const auto [world_loop, world_batch] = BatchRace(world, probes).run(kind, frames);
    results.batches.add({name, name_of(kind), tree_loop, tree_batch, Entry::ratio(tree_loop / tree_batch),
                         world_loop, world_batch, Entry::ratio(world_loop / world_batch)});
  }
}

}  // namespace

void run_tree(const Settings& settings, Report& report) {
  TreeResults results;
  for (const std::size_t n : {100, 1000, 100'000, 1'000'000}) {
    if (settings.quick && n > 100) break;
    for (const std::string_view scene : {"uniform", "clusters", "mixed", "slivers"}) {
      if (scene != "uniform" && n != 100'000) break;
      race_rays(scene, n, settings, results);
      if (scene == "mixed" || scene == "slivers") continue;  // whose centres lie as those of `uniform` do
      race_points<2>(scene, n, settings, results);
      race_points<3>(scene, n, settings, results);
    }
    time_build<2>(n, settings, results);
    time_build<3>(n, settings, results);
  }
  race_culling(settings.size(200'000), settings, results);
  for (const auto& [n, questions] :
       {std::pair(1000, 1000), {100'000, 1000}, {100'000, 100'000}, {1'000'000, 100'000}})
    if (!settings.quick || n == 1000) race_batches(n, questions, settings, results);

  results.rays.report_to(report, "tree-rays", "Nanoseconds a ray, for the closest hit and for any hit.");
  results.points.report_to(report, "tree-points", "Nanoseconds a point to build, and nanoseconds a query.");
  const auto show = [&](const std::string& stem, const std::string& explanation, const Table& table) {
    if (table.rows.empty()) return;
    report.heading(stem, explanation);
    report.table(stem, table);
  };
  show("tree-build", "Building a Tree of boxes, on one thread.", results.builds);
  show("tree-culling", "Milliseconds to list the boxes in a frustum.", results.culling);
  show("tree-batches",
       "Nanoseconds a question, on one thread. A case's name ends in their number. A batch sorts its "
       "overlaps, and the loop does not.",
       results.batches);
}

}  // namespace abut::bench

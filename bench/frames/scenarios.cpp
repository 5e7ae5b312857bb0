#include "frames/scenarios.hpp"

#include <algorithm>
#include <utility>

#include "scenes/random.hpp"
#include "scenes/scenes.hpp"

namespace abut::bench {
namespace {

/// A scene and its random numbers: all the state that a script's frames come from.
template <std::size_t D>
struct Stage {
  scenes::Scene<D> scene;
  scenes::Random random{7};

  explicit Stage(std::size_t n, std::string_view name = "uniform") : scene(scenes::make<D>(name, n)) {}

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(scene.boxes.size()); }
  std::uint32_t pick() { return static_cast<std::uint32_t>(random.below(size())); }

  /// A little wider than the box, so that there are about as many pairs.
  [[nodiscard]] Sphere<D> sphere(std::size_t i) const {
    return {scene.bodies[i].centre, scene.bodies[i].half[0] * 1.15F};
  }

  [[nodiscard]] std::vector<Object<D>> objects() const {
    std::vector<Object<D>> all;
    all.reserve(size());
    for (std::uint32_t i = 0; i < size(); ++i) all.push_back({i, scene.boxes[i]});
    return all;
  }

  void scale_speed(float factor) {
    for (auto& body : scene.bodies)
      for (float& speed : body.velocity) speed *= factor;
  }

  /// One mover in twenty changes course, as things do when they collide or steer.
  void step() {
    for (std::size_t k = 0; k < scene.moving / 20; ++k) {
      const auto velocity = scene.bodies[random.below(scene.moving)].velocity;
      scene.bodies[random.below(scene.moving)].velocity = velocity;
    }
    scene.step();
  }

  void move_boxes(Frame<D>& frame) {
    step();
    frame.boxes.assign(scene.boxes.begin(), scene.boxes.begin() + static_cast<std::ptrdiff_t>(scene.moving));
  }

  void aim_rays(Frame<D>& frame, std::size_t count) {
    frame.rays.resize(count);
    for (Ray<D>& ray : frame.rays) {
      ray.origin = scene.bodies[pick()].centre;
      for (float& x : ray.origin) x += 1.5F;  // out of that body
      for (float& x : ray.delta) x = random.between(-20, 20);
    }
  }

  /// The script of this scene, whose frames `advance(stage, frame)` makes from a copy of this stage.
  template <class Advance>
  [[nodiscard]] Script<D> script(Advance advance) const {
    return {objects(), scene.moving,
            [stage = *this, advance](Frame<D>& frame) mutable { advance(stage, frame); }};
  }

  /// The script in which the boxes move, and then that many rays are cast.
  [[nodiscard]] Script<D> moving_boxes(std::size_t rays = 0, std::uint64_t mask = ~0ULL) const {
    return script([=](Stage& stage, Frame<D>& frame) {
      stage.move_boxes(frame);
      stage.aim_rays(frame, rays);
      frame.query_mask = mask;
    });
  }
};

template <std::size_t D, std::size_t Rays>
Script<D> steering(std::size_t n) {
  return Stage<D>(n).moving_boxes(Rays);
}

template <std::size_t D>
Script<D> solver(std::size_t n) {
  Stage<D> start(n);
  start.scale_speed(0.2F);
  return start.script([](Stage<D>& stage, Frame<D>& frame) {
    stage.step();
    frame.moved.clear();
    for (std::uint32_t i = 0; i < stage.size(); ++i) frame.moved.push_back({i, stage.sphere(i)});
    frame.reads_all_pairs = true;
  });
}

template <std::size_t D>
Script<D> all_spheres(std::size_t n) {
  return Stage<D>(n).script([](Stage<D>& stage, Frame<D>& frame) {
    stage.step();
    frame.spheres.resize(stage.size());
    for (std::size_t i = 0; i < stage.size(); ++i) frame.spheres[i] = stage.sphere(i);
  });
}

template <std::size_t D>
Script<D> one_sphere(std::size_t n) {
  Script<D> script = Stage<D>(n).moving_boxes();
  Sphere<D> far{{}, 1};
  far.center.fill(-9);
  script.objects.push_back({static_cast<std::uint32_t>(n), far, {.category = 2}});
  return script;
}

template <std::size_t D>
Script<D> layers(std::size_t n) {
  Script<D> script = Stage<D>(n).moving_boxes();
  for (Object<D>& part : script.objects) {
    const std::uint32_t body = part.index / 8;
    const std::uint64_t team = 1ULL << (body % 4);
    part.filter = {.category = team, .mask = ~team, .group = 1 + body};
  }
  return script;
}

template <std::size_t D>
Script<D> bullets(std::size_t n) {
  constexpr std::uint64_t enemy = 1, bullet = 2;
  const std::size_t enemies = n / 40;
  Stage<D> start(n);
  start.scale_speed(10);
  for (std::size_t i = 0; i < enemies; ++i)
    for (float& half : start.scene.bodies[i].half) half *= 4;
  start.scene.step();  // gives the boxes their new sizes
  Script<D> script = start.moving_boxes(20, enemy);
  for (Object<D>& object : script.objects)
    object.filter = object.index < enemies ? Filter{enemy, bullet} : Filter{bullet, enemy};
  return script;
}

template <std::size_t D>
Script<D> crowd(std::size_t n) {
  Stage<D> start(n);
  start.scene.moving = n * 18 / 100;
  start.scale_speed(0.5F);
  return start.moving_boxes();
}

template <std::size_t D>
Stage<D> at_rest(std::size_t n) {
  Stage<D> stage(n);
  stage.scene.moving = 0;
  return stage;
}

/// The `count` oldest objects leave in each frame, and each comes back with the box `box_for(stage, index)`.
template <std::size_t D>
Script<D> replacing(const Stage<D>& start, std::uint32_t count, std::size_t rays, auto box_for) {
  return start.script([=, oldest = 0U](Stage<D>& stage, Frame<D>& frame) mutable {
    frame.removed.clear();
    frame.added.clear();
    while (frame.added.size() < std::min(count, stage.size())) {
      frame.removed.push_back(oldest);
      frame.added.push_back({oldest, box_for(stage, oldest)});
      oldest = (oldest + 1) % stage.size();
    }
    stage.aim_rays(frame, rays);
  });
}

template <std::size_t D>
Script<D> streaming(std::size_t n) {
  return replacing(at_rest<D>(n), 200, 1,
                   [](Stage<D>& stage, std::uint32_t /*index*/) { return stage.scene.boxes[stage.pick()]; });
}

template <std::size_t D>
Script<D> chunks(std::size_t n) {
  Stage<D> level = at_rest<D>(n);
  std::ranges::sort(level.scene.boxes, {}, &Box<D>::min);
  return replacing(level, level.size() / 40, 100,
                   [](Stage<D>& stage, std::uint32_t index) { return stage.scene.boxes[index]; });
}

template <std::size_t D>
Script<D> few_moves(std::size_t n) {
  return at_rest<D>(n).script([](Stage<D>& stage, Frame<D>& frame) {
    frame.moved.resize(100);
    for (Object<D>& object : frame.moved) {
      object.index = stage.pick();
      Box<D>& box = stage.scene.boxes[object.index];
      const float shift = stage.random.between(-0.3, 0.3);
      box.min[0] += shift;
      box.max[0] += shift;
      object.shape = box;
    }
  });
}

template <std::size_t D>
Script<D> rollback(std::size_t n) {
  Stage<D> start(n);
  start.scene.moving = std::min<std::size_t>(300, n);
  return start.script([count = std::size_t{0}](Stage<D>& stage, Frame<D>& frame) mutable {
    frame.save = ++count % saved_states;
    frame.restore = count % 8 == 0 ? frame.save : std::nullopt;
    stage.move_boxes(frame);
    stage.aim_rays(frame, 1);
  });
}

template <std::size_t D>
Script<D> last_coin(std::size_t n) {
  constexpr std::uint64_t coin = 2;
  constexpr std::uint32_t coin_every = 10;
  Script<D> script = at_rest<D>(n).script([first = true](Stage<D>& stage, Frame<D>& frame) mutable {
    frame.removed.clear();
    if (std::exchange(first, false))
      for (std::uint32_t i = coin_every; i < stage.size(); i += coin_every) frame.removed.push_back(i);
    frame.query_mask = coin;
    frame.nearest.resize(5);
    for (auto& point : frame.nearest) point = stage.scene.bodies[stage.pick()].centre;
  });
  for (std::size_t i = 0; i < n; i += coin_every) script.objects[i].filter.category = coin;
  return script;
}

template <std::size_t D>
Script<D> smaller_level(std::size_t n) {
  const Stage<D> small(std::min<std::size_t>(1000, n));
  Script<D> script = small.script([count = 0](Stage<D>& stage, Frame<D>& frame) mutable {
    frame.clear = ++count == 1;
    frame.added = count == 2 ? stage.objects() : std::vector<Object<D>>();
    if (count <= 2) return;
    stage.move_boxes(frame);
    frame.save = 0;
  });
  script.objects = Stage<D>(n).objects();
  script.moving = 0;
  return script;
}

template <std::size_t D>
constexpr auto scenario_list = std::to_array<Scenario<D>>({
    {"steering", "Every box moves, and one in twenty changes course.", 100'000, 40, steering<D, 0>},
    {"solver", "Slow spheres are moved one by one, and then every pair is read.", 20'000, 200, solver<D>},
    {"spheres", "As steering, with spheres.", 100'000, 40, all_spheres<D>},
    {"one-sphere", "As steering, with one far sphere of another category.", 100'000, 40, one_sphere<D>},
    {"layers", "As steering, in groups of eight and four teams that ignore their own side.", 100'000, 40,
     layers<D>},
    {"one-ray", "As steering, and then one ray is cast.", 100'000, 40, steering<D, 1>},
    {"many-rays", "As steering, and then 1,000 rays are cast.", 100'000, 40, steering<D, 1000>},
    {"bullets", "Fast bullets and 20 rays hit only enemies, which are one object in forty.", 20'000, 200,
     bullets<D>},
    {"crowd", "18% of the objects walk about, and the rest stand still.", 120'000, 120, crowd<D>},
    {"streaming", "200 objects are removed, 200 are added, and one ray is cast.", 100'000, 900, streaming<D>},
    {"chunks", "A strip of 5,000 objects is removed and added again, and 100 rays are cast.", 200'000, 80,
     chunks<D>},
    {"few-moves", "100 objects shift a little, and others in the next frame.", 100'000, 1500, few_moves<D>},
    {"rollback", "300 objects move, one ray is cast, and the world is saved. One frame in eight restores it.",
     100'000, 80, rollback<D>, false},
    {"last-coin", "Five points ask for the nearest coin. A tenth of the objects were coins, and one is left.",
     100'000, 40, last_coin<D>, false},
    {"smaller-level", "The world was cleared, and now has 1,000 moving boxes. It is saved in each frame.",
     300'000, 60, smaller_level<D>, false},
});

}  // namespace

template <std::size_t D>
std::span<const Scenario<D>> scenarios() {
  return scenario_list<D>;
}

template <std::size_t D>
Script<D> scene_with_rays(std::string_view scene, std::size_t objects) {
  return Stage<D>(objects, scene).moving_boxes(50);
}

template std::span<const Scenario<2>> scenarios();
template std::span<const Scenario<3>> scenarios();
template Script<2> scene_with_rays(std::string_view, std::size_t);
template Script<3> scene_with_rays(std::string_view, std::size_t);

}  // namespace abut::bench

// Random histories, each played on a World and on the plain model. ABUT_SEED picks other ones.
#include "world/model.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <limits>
#include <set>
#include <string>

#include "scenes/random.hpp"
#include "support/machine.hpp"

namespace abut {
namespace {

using reference::listed;

enum class Filters {
  none,
  mixed,
  crowded,  ///< most objects lie on each other, and few may pair
};

struct Setting {
  Options options{};
  bool spheres = false;
  Filters filters = Filters::none;
};

template <std::size_t D, class T>
class History {
public:
  History(const Setting& setting, std::uint64_t seed)
      : setting_(setting), random_(seed), world_(setting.options), model_(setting.options) {}

  /// Each mood lasts long enough for the world to settle into the way of stepping that suits it.
  void play() {
    while (ids_.size() < usual_size) add();
    for (const auto mood :
         {&History::drifting, &History::busy, &History::drifting, &History::calm, &History::trembling,
          &History::resting, &History::calm, &History::churning, &History::trembling, &History::calm}) {
      for (std::size_t steps = 7 + random_.below(14); steps > 0; --steps) {
        (this->*mood)();
        if (chance(0.3)) check_queries();
        if (chance(0.04)) roll_back();
        check_lists();  // as the last step left them
        world_.step();
        model_.step();
        check_lists();
        if (::testing::Test::HasFailure()) return;
      }
    }
  }

private:
  using Shape = reference::Shape<D, T>;
  using Model = reference::Model<D, T>;
  using Vec = std::array<T, D>;
  using Hit = typename World<D, T>::Hit;

  static constexpr std::size_t usual_size = 330;
  static constexpr double tolerance = 1e-4;

  // Moods

  void busy() {
    std::vector<Id> ids;
    std::vector<Box<D, T>> boxes;
    for (auto& [id, object] : model_.objects) {
      const Shape shape = shifted(object.shape, vector(0.5));
      if (!std::holds_alternative<Box<D, T>>(shape)) {
        move(id, shape);
        continue;
      }
      ids.push_back(id), boxes.push_back(std::get<Box<D, T>>(object.shape = shape));
    }
    world_.move(ids, boxes);
    edit(random_.below(3));
  }

  void calm() { edit(random_.below(8)); }
  void resting() {
    if (chance(0.2)) edit(1);
  }

  void trembling() {
    for (const auto& [id, object] : model_.objects) {
      Vec shift;
      for (T& x : shift) x = static_cast<T>(random_.between(-0.0005, 0.0005));
      move(id, shifted(object.shape, shift));
    }
    if (chance(0.5)) edit(1);
  }

  /// Too fast for trembling, and slow enough for a list of near pairs to serve several steps.
  void drifting() {
    for (const auto& [id, object] : model_.objects) {
      Vec shift;
      for (std::size_t d = 0; d < D; ++d)
        shift[d] = static_cast<T>((id.index() >> d & 1) != 0 ? 0.015 : -0.015);
      move(id, shifted(object.shape, shift));
    }
    if (chance(0.1)) edit(1);
  }

  void churning() {
    if (chance(0.1)) {
      world_.clear();
      for (const Id id : std::exchange(ids_, {})) model_.remove(id);
    }
    for (std::size_t count = random_.below(ids_.size() / 4); count > 0; --count) remove();
    while (ids_.size() < usual_size) add();
  }

  // Changes

  void edit(std::size_t count) {
    for (; count > 0; --count) {
      const Id id = chance(0.5) ? ids_[random_.below(6)] : any_id();  // some change again and again
      auto& object = model_.objects.at(id);
      switch (random_.below(9)) {
        case 0:
          add();
          break;
        case 1:
          remove();
          break;
        case 2:
          world_.set_filter(id, object.filter = filter());
          break;
        case 3:
          world_.set_user(id, object.user = random_.below(1000));
          break;
        case 4:
          move(id, shape());
          break;
        case 5:
          change_and_undo(id);
          break;
        default:
          move(id, shifted(object.shape, vector(0.5)));
      }
    }
  }

  void add() {
    const typename Model::Object object{shape(), filter(), random_.below(1000)};
    const Id id =
        std::visit([&](const auto& x) { return world_.add(x, object.filter, object.user); }, object.shape);
    EXPECT_TRUE(id && issued_.insert(id).second);
    EXPECT_LT(id.index(), 3 * usual_size);
    model_.objects.emplace(id, object);
    ids_.push_back(id);
  }

  void remove() {
    std::swap(ids_[chance(0.2) ? ids_.size() - 1 : random_.below(ids_.size())], ids_.back());
    world_.remove(ids_.back());
    model_.remove(ids_.back());
    EXPECT_FALSE(world_.contains(ids_.back()));
    ids_.pop_back();
  }

  void move(Id id, const Shape& to) {
    std::visit([&](const auto& x) { world_.move(id, x); }, model_.objects.at(id).shape = to);
  }

  void change_and_undo(Id id) {
    const auto original = model_.objects.at(id);
    move(id, shape());
    world_.set_filter(id, filter());
    move(id, original.shape);
    world_.set_filter(id, original.filter);
  }

  /// Saves the world, plays on, and restores it.
  void roll_back() {
    const World<D, T> saved = world_;
    const auto rest = std::tuple(model_, ids_, issued_);
    chance(0.5) ? trembling() : calm();
    world_.step();
    world_ = saved;
    std::tie(model_, ids_, issued_) = rest;
  }

  // Checks

  void check_lists() {
    const std::uint64_t a = random_.below(16), b = random_.below(16);
    const auto check = [&](const Contacts& all, const Contacts& some, const auto& expected) {
      EXPECT_EQ(listed(all), Model::all(expected));
      EXPECT_EQ(all.size(), expected.size());
      EXPECT_EQ(listed(some), Model::between(expected, a, b));
      EXPECT_EQ(some.size(), listed(some).size());
    };
    check(world_.pairs(), world_.pairs(a, b), model_.pairs);
    check(world_.began(), world_.began(a, b), model_.began);
    check(world_.ended(), world_.ended(a, b), model_.ended);

    const Id id = any_id();
    EXPECT_EQ(world_.size(), ids_.size());
    EXPECT_EQ(world_.filter(id), model_.objects.at(id).filter);
    EXPECT_EQ(world_.user(id), model_.objects.at(id).user);
  }

  void check_queries() {
    const QueryFilter filter = chance(0.5) ? QueryFilter{} : QueryFilter{random_.below(16), any_id()};
    check_query(chance(0.1) ? Shape(Sphere<D, T>{point(), 30}) : shape(true), filter);
    const Vec origin = point();
    check_cast(chance(0.3) ? Shape(Box<D, T>{origin, origin}) : shape(true), vector(6), filter);
    check_nearest(point(), chance(0.1) ? 1000 : random_.below(12), filter);
  }

  void check_query(const Shape& region, const QueryFilter& filter) {
    std::vector<std::pair<Id, std::uint64_t>> found, expected;
    const auto note = [&](Id id, std::uint64_t user) { found.emplace_back(id, user); };
    std::visit([&](const auto& x) { world_.query(x, note, filter); }, region);
    for (const auto& [id, object] : model_.seen_by(filter))
      if (reference::overlap(region, object.shape, without_margin())) expected.emplace_back(id, object.user);
    EXPECT_EQ(found, expected);
  }

  void check_cast(const Shape& mover, const Vec& delta, const QueryFilter& filter) {
    const auto hits = std::visit([&](const auto& x) { return world_.cast_all(x, delta, filter); }, mover);
    const auto first = std::visit([&](const auto& x) { return world_.cast(x, delta, filter); }, mover);
    EXPECT_EQ(first, hits.empty() ? std::nullopt : std::optional(hits[0]));
    EXPECT_TRUE(std::ranges::is_sorted(hits, {}, [](const Hit& hit) { return std::pair(hit.t, hit.id); }));

    std::size_t matched = 0;
    for (const auto& [id, object] : model_.seen_by(filter)) {
      const auto hit = std::ranges::find(hits, id, &Hit::id);
      if (hit != hits.end()) {
        EXPECT_EQ(hit->user, object.user);
        check_hit(mover, delta, object.shape, *hit);
        ++matched;
      } else if (reference::gap(mover, delta, 0.5, object.shape) < 6) {
        EXPECT_FALSE(reference::overlap(mover, object.shape, without_margin()));
        if (can_overlap(mover, object.shape) && can_overlap(object.shape, mover)) {
          EXPECT_GT(reference::least_gap(mover, delta, 1, object.shape), -tolerance);
        }
      }
    }
    EXPECT_EQ(matched, hits.size());
  }

  /// Without touching, a sphere of no radius overlaps no box, however deep inside it is.
  bool can_overlap(const Shape& shape, const Shape& other) const {
    const auto* const sphere = std::get_if<Sphere<D, T>>(&shape);
    return setting_.options.touching || !sphere || sphere->radius > 0 || other.index() == shape.index();
  }

  void check_hit(const Shape& mover, const Vec& delta, const Shape& target, const Hit& hit) {
    double squared = 0;
    for (const T x : hit.normal) squared += double{x} * x;
    EXPECT_NEAR(squared, 1, tolerance);
    if (reference::overlap(mover, target, without_margin())) {
      EXPECT_EQ(hit.t, 0);
      return;
    }
    EXPECT_TRUE(hit.t >= 0 && hit.t <= 1);
    EXPECT_NEAR(reference::gap(mover, delta, hit.t, target), 0, tolerance);
    EXPECT_GT(reference::least_gap(mover, delta, hit.t, target), -tolerance);
    // Only along the normal does a step back open a gap as wide as the step.
    Vec stepped_back;
    for (std::size_t d = 0; d < D; ++d) stepped_back[d] = hit.t * delta[d] + hit.normal[d];
    EXPECT_NEAR(reference::gap(mover, stepped_back, 1, target), 1, tolerance);
  }

  void check_nearest(const Vec& from, std::size_t k, const QueryFilter& filter) {
    std::vector<std::pair<T, Id>> found, expected;
    for (const auto& neighbor : world_.nearest(from, k, filter)) {
      found.emplace_back(neighbor.distance, neighbor.id);
      EXPECT_EQ(neighbor.user, model_.objects.at(neighbor.id).user);
    }
    for (const auto& [id, object] : model_.seen_by(filter))
      expected.emplace_back(
          std::max(0.0, reference::gap(Shape(Box<D, T>{from, from}), Vec{}, 0, object.shape)), id);
    std::ranges::sort(expected);
    expected.resize(std::min(k, expected.size()));
    EXPECT_EQ(found, expected);
  }

  // Random values. They are multiples of a quarter, so that shapes often touch exactly.

  bool chance(double probability) { return random_.unit() < probability; }
  Id any_id() { return ids_[random_.below(ids_.size())]; }
  T quarters(double low, double high) {
    return static_cast<T>(std::round(random_.between(low, high) * 4) / 4);
  }
  [[nodiscard]] Options without_margin() const { return {.touching = setting_.options.touching}; }

  Vec vector(double reach) {
    Vec result;
    for (T& x : result) x = chance(0.2) ? 0 : quarters(-reach, reach);
    return result;
  }
  Vec point() {
    Vec result;
    const double reach = setting_.filters == Filters::crowded ? 1 : D == 2 ? 14 : 6;
    for (T& x : result) x = quarters(-reach, reach);
    return result;
  }

  Shape shape(bool of_either_kind = false) {
    const double least = chance(0.02) ? 0 : 0.5, most = chance(0.02) ? 8 : 2;
    if ((of_either_kind || setting_.spheres) && chance(0.4))
      return Sphere<D, T>{point(), quarters(least, most / 2)};
    Box<D, T> box{point(), {}};
    for (std::size_t d = 0; d < D; ++d)
      box.max[d] = box.min[d] + (least == 0 && chance(0.5) ? 0 : quarters(0.5, most));
    if (chance(0.01)) box.min[random_.below(D)] = -std::numeric_limits<T>::infinity();
    if (chance(0.01)) box.max[random_.below(D)] = std::numeric_limits<T>::infinity();
    return box;
  }

  static Shape shifted(Shape moved, const Vec& shift) {
    for (std::size_t d = 0; d < D; ++d) {
      if (auto* const box = std::get_if<Box<D, T>>(&moved)) box->min[d] += shift[d], box->max[d] += shift[d];
      if (auto* const sphere = std::get_if<Sphere<D, T>>(&moved)) sphere->center[d] += shift[d];
    }
    return moved;
  }

  Filter filter() {
    if (setting_.filters == Filters::none) return {};
    if (setting_.filters == Filters::crowded && chance(0.9))
      return std::array<Filter, 3>{{{1, 2}, {2, 4}, {8, 8, 7}}}[random_.below(3)];
    if (chance(0.3)) return {};
    return {random_.below(16), random_.below(16), static_cast<std::uint32_t>(random_.below(3))};
  }

  Setting setting_;
  scenes::Random random_;
  World<D, T> world_;
  Model model_;
  std::vector<Id> ids_;
  std::set<Id> issued_;
};

std::uint64_t next_seed() {
  static const char* const chosen = std::getenv("ABUT_SEED");
  static std::uint64_t seed = chosen ? std::stoull(chosen) : 0;
  return ++seed;
}

template <std::size_t D, class T>
void play(const Setting& setting) {
  const std::uint64_t seed = next_seed();
  SCOPED_TRACE("seed " + std::to_string(seed));
  History<D, T>(setting, seed).play();
}

void play_in_every_space(const Setting& setting) {
  play<2, float>(setting);
  play<3, float>(setting);
  play<2, double>(setting);
  play<3, double>(setting);
}

TEST(WorldModel, Boxes) { play_in_every_space({}); }
TEST(WorldModel, BoxesWithFilters) { play_in_every_space({.filters = Filters::mixed}); }
TEST(WorldModel, SpheresWithoutTouching) { play_in_every_space({{.touching = false}, true, Filters::mixed}); }
TEST(WorldModel, SpheresWithAMargin) { play_in_every_space({{.margin = 0.125}, true, Filters::none}); }
TEST(WorldModel, BoxesWithAMargin) { play<2, float>({{.margin = 0.1}}); }
TEST(WorldModel, ACrowdThatMostlyCannotPair) { play_in_every_space({{}, true, Filters::crowded}); }

TEST(WorldModel, OnEverySimdTarget) {
  testing::on_every_simd_target([] {
    play<2, double>({.filters = Filters::mixed});
    play<3, float>({.spheres = true, .filters = Filters::mixed});
  });
}

}  // namespace
}  // namespace abut

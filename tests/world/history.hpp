#pragma once

#include <gtest/gtest.h>

#include <limits>
#include <optional>
#include <set>
#include <tuple>

#include "scenes/random.hpp"
#include "world/core.hpp"
#include "world/forcing.hpp"
#include "world/model.hpp"
#include "world/query_checks.hpp"

namespace abut::testing {

enum class Filters {
  none,
  mixed,
  crowded,  ///< most objects lie on each other, and few may pair
};

struct Setting {
  Options options{};
  bool spheres = false;
  Filters filters = Filters::none;
  std::size_t size = 200;
  std::optional<StepStrategy> forced{};
  std::size_t max_steps_in_a_mood = 14;
};

/// A random history, played on a World and on the plain model.
template <std::size_t D, class T>
class History {
public:
  History(const Setting& setting, std::uint64_t seed)
      : setting_(setting), random_(seed), world_(setting.options), model_(setting.options) {
    force(world_, setting.forced);
    for (Shape& spot : spots_) spot = shape();
  }

  /// Each mood lasts long enough for the world to settle into the strategy that suits it.
  void play() {
    while (ids_.size() < setting_.size) add();
    for (const auto mood : {&History::drifting, &History::acting, &History::busy, &History::drifting,
                            &History::calm, &History::trembling, &History::resting, &History::calm,
                            &History::walking, &History::churning, &History::acting, &History::dwindling}) {
      const std::size_t most = setting_.max_steps_in_a_mood;
      for (std::size_t steps = most - random_.below(most / 2); steps > 0 && !::testing::Test::HasFailure();
           --steps) {
        (this->*mood)();
        if (chance(0.3)) check_queries();
        if (chance(0.1)) saved_[random_.below(saved_.size())].save(*this);
        if (chance(0.03)) roll_back();
        if (chance(0.04)) pass_through_bytes();
        if (chance(0.01)) world_.shrink_to_fit();
        if (chance(0.3)) check_lists();  // as the last step left them
        step();
      }
    }
  }

  /// Those of the steps in which anything changed.
  [[nodiscard]] const std::set<StepStrategy>& strategies() const { return strategies_; }

private:
  using Shape = reference::Shape<D, T>;
  using Model = reference::Model<D, T>;
  using Vec = std::array<T, D>;

  /// A world that is assigned to again and again, and so gets only what differs.
  struct Saved {
    World<D, T> world;
    std::optional<std::tuple<Model, std::vector<Id>, std::set<Id>, bool>> rest;

    void save(const History& history) {
      world = history.world_;
      rest = {history.model_, history.ids_, history.issued_, history.is_loaded_};
    }
  };

  void step() {
    std::optional<World<D, T>> late_joiner;
    if (chance(0.1)) late_joiner.emplace().load(world_.save());
    world_.step();
    model_.step();
    if (late_joiner) {
      late_joiner->step();
      EXPECT_TRUE(late_joiner->save() == world_.save());
    }
    if (!detail::assertions_are_on || setting_.size > 400)
      detail::WorldAccess::core(world_).validate();  // else the step has
    // The step after a load searches everything, whatever is forced.
    if (!std::exchange(is_loaded_, false) && world_.stats().changed > 0)
      strategies_.insert(world_.stats().strategy);
    check_lists();
  }

  // Moods

  /// Moves every object, with a batch for each kind of shape.
  void shift_all(auto shift_of) {
    std::array<std::vector<Id>, 2> ids;
    std::tuple<std::vector<Box<D, T>>, std::vector<Sphere<D, T>>> shapes;
    for (auto& [id, object] : model_.objects) {
      object.shape = shifted(object.shape, shift_of(id));
      ids[object.shape.index()].push_back(id);
      std::visit([&]<class S>(const S& x) { std::get<std::vector<S>>(shapes).push_back(x); }, object.shape);
    }
    world_.move(ids[0], std::get<0>(shapes));
    world_.move(ids[1], std::get<1>(shapes));
  }

  void tremble() {
    shift_all([&](Id) {
      Vec shift;
      for (T& x : shift) x = static_cast<T>(random_.between(-0.0005, 0.0005));
      return shift;
    });
  }

  void busy() {
    shift_all([&](Id) { return vector(2); });
    edit(random_.below(3));
  }

  void calm() { edit(random_.below(8)); }
  void resting() {
    if (chance(0.2)) edit(1);
  }

  void trembling() {
    tremble();
    if (chance(0.5)) edit(1);
  }

  /// Slow enough for a list of near pairs to serve several steps.
  void drifting() {
    shift_all([&](Id id) {
      Vec shift;
      for (std::size_t d = 0; d < D; ++d)
        shift[d] = static_cast<T>((id.index() >> d & 1) != 0 ? 0.015 : -0.015);
      return shift;
    });
    if (chance(0.1)) edit(1);
  }

  /// A fifth walk about among the rest, which lie still until one of them stirs.
  void walking() {
    Vec shift;
    shift.fill(static_cast<T>(chance(0.5) ? 0.015 : -0.015));
    for (const Id id : ids_)
      if (id.index() % 5 == 0 || chance(0.005)) move(id, shifted(model_.objects.at(id).shape, shift));
    if (chance(0.2)) edit(1);
  }

  /// The crowd barely moves, so the caches live long. A few actors come, go and change on the same few spots,
  /// where a result on one would pass for a result on the next.
  void acting() {
    tremble();
    std::erase_if(actors_, [&](Id id) { return !model_.objects.contains(id); });
    const Shape& spot = spots_[random_.below(spots_.size())];
    if (actors_.size() < 2 + random_.below(6)) {
      add(spot, filter());
      actors_.push_back(ids_.back());
      return;
    }
    const Id actor = actors_[random_.below(actors_.size())];
    if (chance(0.5)) return remove(static_cast<std::size_t>(std::ranges::find(ids_, actor) - ids_.begin()));
    if (chance(0.5)) return move(actor, spot);
    world_.set_filter(actor, model_.objects.at(actor).filter = filter());
  }

  void churning() {
    if (chance(0.1)) {
      world_.clear();
      for (const Id id : std::exchange(ids_, {})) model_.remove(id);
    }
    for (std::size_t count = random_.below(ids_.size() / 4 + 1); count > 0; --count) remove();
    while (ids_.size() < setting_.size) add();
  }

  /// The highest slots go first, so the world's lists shorten, and now and then lengthen again.
  void dwindling() {
    std::ranges::sort(ids_);
    for (std::size_t count = random_.below(ids_.size() / 2 + 1); count > 0 && ids_.size() > 1; --count)
      remove(ids_.size() - 1);
    if (chance(0.5)) tremble();
    for (std::size_t count = chance(0.2) ? setting_.size / 3 : 0; count > 0 && ids_.size() < setting_.size;
         --count)
      add();
  }

  // Changes

  void edit(std::size_t count) {
    for (; count > 0; --count) {
      const Id id = chance(0.5) ? ids_[random_.below(std::min<std::size_t>(6, ids_.size()))]
                                : any_id();  // some change again and again
      auto& object = model_.objects.at(id);
      switch (random_.below(9)) {
        case 0:
          add();
          break;
        case 1:
          if (ids_.size() > 1) remove();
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

  void add() { add(shape(), filter()); }

  void add(const Shape& at, const Filter& with) {
    const typename Model::Object object{at, with, random_.below(1000)};
    const Id id =
        std::visit([&](const auto& x) { return world_.add(x, object.filter, object.user); }, object.shape);
    EXPECT_TRUE(id && issued_.insert(id).second);
    EXPECT_LT(id.index(), 3 * setting_.size + 100);
    model_.objects.emplace(id, object);
    ids_.push_back(id);
  }

  void remove() { remove(chance(0.2) ? ids_.size() - 1 : random_.below(ids_.size())); }

  void remove(std::size_t position) {
    std::swap(ids_[position], ids_.back());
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

  void roll_back() {
    const Saved& saved = saved_[random_.below(saved_.size())];
    if (!saved.rest) return;
    world_ = saved.world;
    std::tie(model_, ids_, issued_, is_loaded_) = *saved.rest;
    detail::WorldAccess::core(world_).validate();
  }

  /// The world goes on from its own saved bytes, and must issue the Ids that it would have.
  void pass_through_bytes() {
    const std::vector<std::byte> bytes = world_.save();
    World<D, T> copy = world_;
    if (chance(0.5)) world_.clear();
    world_.load(bytes);
    is_loaded_ = true;
    detail::WorldAccess::core(world_).validate();
    EXPECT_TRUE(world_.save() == bytes);

    World<D, T> loaded = world_;
    for (int frame = 0; frame < 2; ++frame) {
      for (int i = 0; i < 3; ++i) EXPECT_EQ(loaded.add(Box<D, T>{}), copy.add(Box<D, T>{}));
      loaded.step();
      copy.step();
    }
  }

  // Checks

  void check_lists() {
    const std::uint64_t a = random_.below(16), b = random_.below(16);
    const auto check = [&](const Contacts& all, const Contacts& some, const auto& expected) {
      EXPECT_EQ(reference::listed(all), Model::all(expected));
      EXPECT_EQ(all.size(), expected.size());
      EXPECT_EQ(reference::listed(some), Model::between(expected, a, b));
      EXPECT_EQ(some.size(), reference::listed(some).size());
    };
    check(world_.pairs(), world_.pairs(a, b), model_.pairs);
    check(world_.began(), world_.began(a, b), model_.began);
    check(world_.ended(), world_.ended(a, b), model_.ended);

    const Id id = any_id();
    EXPECT_EQ(world_.size(), ids_.size());
    EXPECT_EQ(world_.filter(id), model_.objects.at(id).filter);
    EXPECT_EQ(world_.user(id), model_.objects.at(id).user);
    EXPECT_TRUE(world_.shape(id) == model_.objects.at(id).shape);
    if (chance(0.6)) check_pairs_of(id);
    if (chance(0.2) && !model_.pairs.empty())
      check_pairs_of(model_.pairs[random_.below(model_.pairs.size())].contact.b);

    auto next = model_.objects.begin();
    world_.for_each([&](Id own, std::uint64_t user) {
      const bool is_next = next != model_.objects.end() && next->first == own && next->second.user == user;
      if (is_next) ++next;
      return is_next;
    });
    EXPECT_TRUE(next == model_.objects.end());
  }

  void check_pairs_of(Id id) {
    const std::vector<Contact> expected = model_.pairs_of(id);
    EXPECT_EQ(reference::listed(world_.pairs(id)), expected);
    EXPECT_EQ(world_.pairs(id).size(), expected.size());
    EXPECT_EQ(world_.pairs(id).empty(), expected.empty());
  }

  /// Sometimes there are enough of them for the world to stop scanning and bring its tree up to date.
  void check_queries() {
    QueryFilter filter = chance(0.5) ? QueryFilter{} : QueryFilter{random_.below(16), any_id()};
    if (chance(0.3)) filter.ignore_group = static_cast<std::uint32_t>(1 + random_.below(2));
    if (chance(0.4)) filter.touching = chance(0.5);
    for (std::size_t count = chance(0.5) ? 5 : 0; count > 0; --count)
      (void)world_.raycast(point(), {}, filter);
    QueryChecks<D, T> checks(world_, model_, filter.touching.value_or(setting_.options.touching));
    checks.check_query(chance(0.1) ? Shape(Sphere<D, T>{point(), 30}) : shape(true), filter);
    const Vec origin = point();
    checks.check_cast(chance(0.3) ? Shape(Box<D, T>{origin, origin}) : shape(true), vector(6), filter);
    checks.check_nearest(point(), chance(0.1) ? 1000 : random_.below(12), filter);
  }

  // Random values. They are multiples of a quarter, so that shapes often touch exactly.

  bool chance(double probability) { return random_.unit() < probability; }
  Id any_id() { return ids_[random_.below(ids_.size())]; }
  T quarters(double low, double high) {
    return static_cast<T>(std::round(random_.between(low, high) * 4) / 4);
  }

  Vec vector(double reach) {
    Vec result;
    for (T& x : result) x = chance(0.2) ? 0 : quarters(-reach, reach);
    return result;
  }
  Vec point() {
    Vec result;
    const double spread = D == 2 ? 0.77 * std::sqrt(setting_.size) : 0.87 * std::cbrt(setting_.size);
    const double reach = setting_.filters == Filters::crowded ? 1 : spread;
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
      if (auto* const box = std::get_if<Box<D, T>>(&moved)) {
        box->min[d] += shift[d];
        box->max[d] += shift[d];
      }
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
  std::vector<Id> ids_, actors_;
  std::set<Id> issued_;
  std::array<Shape, 3> spots_;
  std::array<Saved, 2> saved_;
  std::set<StepStrategy> strategies_;
  bool is_loaded_ = false;  // and not stepped since
};

}  // namespace abut::testing

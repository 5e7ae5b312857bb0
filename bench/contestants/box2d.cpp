// Box2D's b2DynamicTree, a balanced binary tree of fattened boxes.
#include <box2d/b2_dynamic_tree.h>

#include <cmath>

#include "contestants/curve_order.hpp"
#include "contestants/libraries.hpp"
#include "frames/tree_engines.hpp"

namespace abut::bench {
namespace {

using Boxes = std::span<const Box<2>>;

/// Box2D fattens each box by 0.1 m, so the scale sets its margin. A power of two rounds nothing.
class Metres {
public:
  explicit Metres(float per_unit) : per_unit_(std::exp2(std::round(std::log2(per_unit)))) {}

  b2Vec2 operator()(const std::array<float, 2>& p) const { return {p[0] * per_unit_, p[1] * per_unit_}; }
  b2AABB operator()(const Box<2>& box) const { return {(*this)(box.min), (*this)(box.max)}; }

  [[nodiscard]] Box<2> in_units(const b2AABB& aabb) const {
    const auto [low, high] = aabb;
    return {{low.x / per_unit_, low.y / per_unit_}, {high.x / per_unit_, high.y / per_unit_}};
  }

private:
  float per_unit_;
};

const float no_margin = 1024;

template <class Visit>
void query_tree(const b2DynamicTree& tree, const b2AABB& aabb, Visit visit) {
  struct Callback {
    const b2DynamicTree& tree;
    Visit& visit;
    bool QueryCallback(int32 proxy) {
      visit(from_user_data(tree.GetUserData(proxy)));
      return true;
    }
  } callback{tree, visit};
  tree.Query(&callback, aabb);
}

/// `visit(index)` returns the least t so far, at which the ray is clipped.
template <class Visit>
void cast_through(const b2DynamicTree& tree, const b2Vec2& from, const b2Vec2& to, Visit visit) {
  struct Callback {
    const b2DynamicTree& tree;
    Visit& visit;
    float RayCastCallback(const b2RayCastInput& /*input*/, int32 proxy) {
      return static_cast<float>(std::min(visit(from_user_data(tree.GetUserData(proxy))), 1.0));
    }
  } callback{tree, visit};
  tree.RayCast(&callback, {from, to, 1});
}

/// Each box queries the tree before it goes in, so that a pair is met only once.
class Rebuilt final : public Peer<2> {
public:
  void play(Boxes boxes) override {
    pairs_.clear();
    b2DynamicTree tree;
    for (std::uint32_t i = 0; i < boxes.size(); ++i) {
      query_tree(tree, metres_(boxes[i]), [&](std::uint32_t j) {
        if (meet(boxes[i], boxes[j])) pairs_.push_back({j, i});
      });
      tree.CreateProxy(metres_(boxes[i]), to_user_data(i));
    }
  }

  [[nodiscard]] bool remembers() const override { return false; }

private:
  Metres metres_{no_margin};
};

/// As in b2World: the pairs of fat boxes are kept, and only a box that left its fat box queries again.
class Kept final : public Peer<2> {
public:
  explicit Kept(float typical_metres) : typical_metres_(typical_metres) {}

  void start(Boxes boxes, std::size_t moving) override {
    metres_ = Metres(typical_metres_ / typical_side(boxes));
    previous_.assign(boxes.begin(), boxes.begin() + static_cast<std::ptrdiff_t>(moving));
    escaped_.assign(boxes.size(), 1);
    proxies_.resize(boxes.size());
    movers_ = curve_order(boxes);
    for (const std::uint32_t i : movers_) proxies_[i] = tree_.CreateProxy(metres_(boxes[i]), to_user_data(i));
    for (const std::uint32_t i : movers_) add_candidates_of(i);
    std::erase_if(movers_, [&](std::uint32_t i) { return i >= moving; });
    escaped_.assign(boxes.size(), 0);

    const auto rests = [&](Pair pair) { return pair.a >= moving && pair.b >= moving; };
    for (const Pair pair : candidates_)
      if (rests(pair) && meet(boxes[pair.a], boxes[pair.b])) pairs_.push_back(pair);
    std::erase_if(candidates_, rests);
    resting_pairs_ = pairs_.size();
  }

  void play(Boxes boxes) override {
    for (std::uint32_t i = 0; i < previous_.size(); ++i) {
      const b2Vec2 displacement = metres_(boxes[i].min) - metres_(previous_[i].min);
      escaped_[i] = tree_.MoveProxy(proxies_[i], metres_(boxes[i]), displacement);
      previous_[i] = boxes[i];
    }
    std::erase_if(candidates_, [&](Pair pair) { return escaped_[pair.a] != 0 || escaped_[pair.b] != 0; });
    for (const std::uint32_t i : movers_)
      if (escaped_[i] != 0) add_candidates_of(i);

    pairs_.resize(resting_pairs_);
    for (const Pair pair : candidates_)
      if (meet(boxes[pair.a], boxes[pair.b])) pairs_.push_back(pair);
  }

private:
  void add_candidates_of(std::uint32_t i) {
    query_tree(tree_, tree_.GetFatAABB(proxies_[i]), [&](std::uint32_t j) {
      if (escaped_[j] == 0 || i < j) candidates_.push_back({i, j});
    });
  }

  float typical_metres_;
  Metres metres_{1};
  b2DynamicTree tree_;
  std::vector<int32> proxies_;
  std::vector<std::uint32_t> movers_;  // in curve order
  std::vector<Box<2>> previous_;
  std::vector<std::uint8_t> escaped_;
  std::vector<Pair> candidates_;
  std::size_t resting_pairs_ = 0;
};

class Box2dIndex final : public Index<2> {
public:
  explicit Box2dIndex(Boxes boxes) : boxes_(boxes) {
    for (const std::uint32_t i : curve_order(boxes)) tree_.CreateProxy(metres_(boxes[i]), to_user_data(i));
  }

  double query(const Box<2>& box) override {
    std::uint64_t sum = 0;
    query_tree(tree_, metres_(box), [&](std::uint32_t i) { sum += meet(box, boxes_[i]) ? i + 1 : 0; });
    return static_cast<double>(sum);
  }

  double raycast(const Ray<2>& ray) override {
    FirstHit<2> first(ray);
    cast_through(tree_, metres_(ray.origin), metres_(ray.end()), [&](std::uint32_t i) {
      first.test(boxes_[i]);
      return first.t();
    });
    return first.t();
  }

private:
  Boxes boxes_;
  Metres metres_{no_margin};
  b2DynamicTree tree_;
};

class Box2dSegments final : public SegmentIndex {
public:
  explicit Box2dSegments(std::span<const Segment> segments) : segments_(segments) {
    std::vector<Box<2>> boxes(segments.size());
    std::ranges::transform(segments, boxes.begin(), &Segment::box);
    for (const std::uint32_t i : curve_order<2>(boxes)) tree_.CreateProxy(metres_(boxes[i]), to_user_data(i));
  }

  float closest_hit(const Ray<2>& ray) override {
    float closest = missed;
    cast_through(tree_, metres_(ray.origin), metres_(ray.end()), [&](std::uint32_t i) {
      closest = std::min(closest, crossing(ray, segments_[i]));
      return double{closest};
    });
    return closest;
  }

private:
  std::span<const Segment> segments_;
  Metres metres_{no_margin};
  b2DynamicTree tree_;
};

/// The Tree of frames/tree_objects.hpp.
class Box2dTree {
public:
  using Proxy = int32;

  explicit Box2dTree(float margin) : metres_(b2_aabbExtension / margin) {}

  Proxy insert(const Box<2>& box, std::uint32_t i) {
    return tree_.CreateProxy(metres_(box), to_user_data(i));
  }
  void remove(Proxy proxy) { tree_.DestroyProxy(proxy); }
  void optimize() {}  // RebuildBottomUp takes cubic time
  [[nodiscard]] Box<2> fat_box(Proxy proxy) const { return metres_.in_units(tree_.GetFatAABB(proxy)); }

  bool move(Proxy proxy, const Box<2>& box, const std::array<float, 2>& displacement) {
    return tree_.MoveProxy(proxy, metres_(box), metres_(displacement));
  }

  void query(const Box<2>& box, auto visit) const { query_tree(tree_, metres_(box), visit); }

  void raycast(const Ray<2>& ray, auto visit) const {
    cast_through(tree_, metres_(ray.origin), metres_(ray.end()), visit);
  }

private:
  Metres metres_;
  b2DynamicTree tree_;
};

}  // namespace

void add_box2d(PeerSettings<2>& settings) {
  settings.push_back({"Box2D 2.4", "rebuilt", Use::on_files, [] { return std::make_unique<Rebuilt>(); }});
  settings.push_back(
      {"Box2D 2.4", "kept, boxes of 1 m", Use::in_motion, [] { return std::make_unique<Kept>(1); }});
  settings.push_back(
      {"Box2D 2.4", "kept, boxes of 0.25 m", Use::in_motion, [] { return std::make_unique<Kept>(0.25F); }});
}

std::unique_ptr<Index<2>> make_box2d_index(Boxes boxes) { return std::make_unique<Box2dIndex>(boxes); }

std::unique_ptr<SegmentIndex> make_box2d_segments(std::span<const Segment> segments) {
  return std::make_unique<Box2dSegments>(segments);
}

EngineSettings<2> box2d_engines(const Script<2>& script) {
  return tree_settings<2, Box2dTree>("Box2D", script);
}

}  // namespace abut::bench

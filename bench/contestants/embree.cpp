// Embree on user geometry, which is how it takes boxes: rtcCollide, where 2D boxes get a depth of 1, and
// rays.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <cmath>
#include <limits>
#include <stdexcept>

#include "contestants/libraries.hpp"

namespace abut::bench {
namespace {

RTCDevice device() {
  static const std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> only(rtcNewDevice("threads=1"),
                                                                      rtcReleaseDevice);
  if (!only) throw std::runtime_error("Embree could not make a device");
  return only.get();
}

/// A scene of one geometry, whose primitives are a run of the boxes.
template <std::size_t D>
class Tree {
public:
  explicit Tree(RTCBuildQuality quality) {
    // A geometry's own quality counts only in a scene of low quality.
    if (quality != RTC_BUILD_QUALITY_MEDIUM) rtcSetSceneBuildQuality(scene_, RTC_BUILD_QUALITY_LOW);
    rtcSetSceneFlags(scene_, RTC_SCENE_FLAG_DYNAMIC);
    rtcSetGeometryBuildQuality(geometry_, quality);
    rtcSetGeometryUserData(geometry_, this);
    rtcSetGeometryBoundsFunction(geometry_, give_bounds, nullptr);
    rtcAttachGeometry(scene_, geometry_);
  }
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() {
    rtcReleaseGeometry(geometry_);
    rtcReleaseScene(scene_);
  }

  /// Of the boxes from `first` on.
  void build(std::span<const Box<D>> boxes, std::uint32_t first) {
    const auto count = static_cast<unsigned>(boxes.size() - first);
    if (count != boxes_.size()) rtcSetGeometryUserPrimitiveCount(geometry_, count);
    first_ = first;
    boxes_ = boxes.subspan(first);
    rtcCommitGeometry(geometry_);
    rtcCommitScene(scene_);
  }

  /// Adds the pairs of a box of this tree and a later box of `other`.
  void join(const Tree& other, std::span<const Box<D>> boxes, std::vector<Pair>& pairs) const {
    if (other.boxes_.empty()) return;
    auto test = [&](const RTCCollision& candidate) {
      const Pair pair{first_ + candidate.primID0, other.first_ + candidate.primID1};
      if (pair.a < pair.b && meet(boxes[pair.a], boxes[pair.b])) pairs.push_back(pair);
    };
    const auto test_all = [](void* function, RTCCollision* candidates, unsigned count) {
      std::for_each_n(candidates, count, *static_cast<decltype(test)*>(function));
    };
    rtcCollide(scene_, other.scene_, test_all, &test);
  }

private:
  static void give_bounds(const RTCBoundsFunctionArguments* arguments) {
    const Box<D>& box = static_cast<const Tree*>(arguments->geometryUserPtr)->boxes_[arguments->primID];
    *arguments->bounds_o = {box.min[0], box.min[1], D == 3 ? box.min[D - 1] : 0, 0,
                            box.max[0], box.max[1], D == 3 ? box.max[D - 1] : 1, 0};
  }

  RTCScene scene_ = rtcNewScene(device());
  RTCGeometry geometry_ = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_USER);
  std::span<const Box<D>> boxes_;
  std::uint32_t first_ = 0;
};

template <std::size_t D>
class Embree final : public RebuildingPeer<D> {
public:
  explicit Embree(RTCBuildQuality quality)
      : moving_tree_(quality), refits_(quality == RTC_BUILD_QUALITY_REFIT) {}

  [[nodiscard]] bool remembers() const override { return refits_; }

private:
  void add_resting_pairs(std::span<const Box<D>> boxes) override {
    resting_tree_.build(boxes, this->moving_);
    resting_tree_.join(resting_tree_, boxes, this->pairs_);
  }

  void add_moving_pairs(std::span<const Box<D>> boxes) override {
    moving_tree_.build(boxes.first(this->moving_), 0);
    moving_tree_.join(moving_tree_, boxes, this->pairs_);
    moving_tree_.join(resting_tree_, boxes, this->pairs_);
  }

  Tree<D> moving_tree_, resting_tree_{RTC_BUILD_QUALITY_MEDIUM};
  bool refits_;
};

/// A static scene of the highest quality, asked one ray at a time.
class EmbreeIndex final : public Index<3> {
public:
  explicit EmbreeIndex(std::span<const Box<3>> boxes) : boxes_(boxes) {
    rtcSetSceneBuildQuality(scene_, RTC_BUILD_QUALITY_HIGH);
    RTCGeometry geometry = rtcNewGeometry(device(), RTC_GEOMETRY_TYPE_USER);
    rtcSetGeometryUserPrimitiveCount(geometry, static_cast<unsigned>(boxes.size()));
    rtcSetGeometryUserData(geometry, this);
    rtcSetGeometryBoundsFunction(geometry, give_bounds, nullptr);
    rtcSetGeometryIntersectFunction(geometry, intersect);
    rtcSetGeometryOccludedFunction(geometry, occlude);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene_, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene_);
  }
  EmbreeIndex(const EmbreeIndex&) = delete;
  EmbreeIndex& operator=(const EmbreeIndex&) = delete;
  ~EmbreeIndex() override { rtcReleaseScene(scene_); }

  double raycast(const Ray<3>& ray) override {
    RTCRayHit query{start(ray), {}};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
    rtcIntersect1(scene_, &query);
#else
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcIntersect1(scene_, &context, &query);
#endif
    return first_.t();
  }

  double raycast_any(const Ray<3>& ray) override {
    RTCRay query = start(ray);
#if RTC_VERSION_MAJOR >= 4
    rtcOccluded1(scene_, &query);
#else
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcOccluded1(scene_, &context, &query);
#endif
    return query.tfar < 0;
  }

private:
  RTCRay start(const Ray<3>& ray) {
    first_ = FirstHit<3>(ray);
    const auto& [x, y, z] = ray.origin;
    return {x, y, z, 0, ray.delta[0], ray.delta[1], ray.delta[2], 0, 1, ~0U, 0, 0};
  }

  /// Its quick traversal can lose a ray that grazes a box. A little padding is cheaper than its robust mode.
  static void give_bounds(const RTCBoundsFunctionArguments* arguments) {
    const Box<3>& box =
        static_cast<const EmbreeIndex*>(arguments->geometryUserPtr)->boxes_[arguments->primID];
    const auto padding = [](float x) { return 4e-6F * (1 + std::abs(x)); };
    const auto low = [&](std::size_t d) { return box.min[d] - padding(box.min[d]); };
    const auto high = [&](std::size_t d) { return box.max[d] + padding(box.max[d]); };
    *arguments->bounds_o = {low(0), low(1), low(2), 0, high(0), high(1), high(2), 0};
  }

  /// The first hit so far, now that this box has been tested too.
  static double test(const auto* arguments) {
    auto& self = *static_cast<EmbreeIndex*>(arguments->geometryUserPtr);
    self.first_.test(self.boxes_[arguments->primID]);
    return self.first_.t();
  }

  static void intersect(const RTCIntersectFunctionNArguments* arguments) {
    float& limit = reinterpret_cast<RTCRayHit*>(arguments->rayhit)->ray.tfar;
    limit = std::min(limit, static_cast<float>(test(arguments)));
  }

  static void occlude(const RTCOccludedFunctionNArguments* arguments) {
    if (test(arguments) != missed)
      reinterpret_cast<RTCRay*>(arguments->ray)->tfar = -std::numeric_limits<float>::infinity();
  }

  RTCScene scene_ = rtcNewScene(device());
  std::span<const Box<3>> boxes_;
  FirstHit<3> first_{{{}, {1, 1, 1}}};
};

}  // namespace

std::unique_ptr<Index<3>> make_embree_index(std::span<const Box<3>> boxes) {
  return std::make_unique<EmbreeIndex>(boxes);
}

template <std::size_t D>
void add_embree(PeerSettings<D>& settings) {
  const auto add = [&](const char* setting, Use use, RTCBuildQuality quality) {
    settings.push_back({"Embree", setting, use, [quality] { return std::make_unique<Embree<D>>(quality); }});
  };
  add("low quality", Use::anywhere, RTC_BUILD_QUALITY_LOW);
  add("refitted", Use::in_motion, RTC_BUILD_QUALITY_REFIT);
}

template void add_embree(PeerSettings<2>&);
template void add_embree(PeerSettings<3>&);

}  // namespace abut::bench

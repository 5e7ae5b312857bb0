// Embree's rtcCollide on user geometry, which is the only kind that it takes. 2D boxes get a depth of 1.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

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

}  // namespace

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

#include "contestants/world.hpp"

#include <cstdint>
#include <stdexcept>
#include <vector>

#include <abut/abut.hpp>

namespace abut::bench {
namespace {

template <std::size_t D>
class WorldContestant final : public Contestant<Box<D>> {
public:
  using Boxes = std::span<const Box<D>>;

  explicit WorldContestant(double churn) : churn_(churn) {}

  void start(Boxes boxes, std::size_t moving) override {
    moving_ = moving;
    for (std::size_t i = 0; i < boxes.size(); ++i) ids_.push_back(world_.add(boxes[i], {}, i));
  }

  void play(Boxes boxes) override {
    replace_some(boxes);
    world_.move(std::span<const Id>(ids_).first(moving_), boxes.first(moving_));
    world_.step();
    began_less_ended_ += world_.began().size();
    began_less_ended_ -= world_.ended().size();
  }

  [[nodiscard]] Answer answer() const override {
    Answer answer;
    for (const Contact contact : world_.pairs()) answer.add(contact.user_a, contact.user_b);
    if (answer.count != began_less_ended_)
      throw std::runtime_error("World's events do not add up to its pairs");
    return answer;
  }

private:
  void replace_some(Boxes boxes) {
    const auto count = static_cast<std::size_t>(churn_ * static_cast<double>(boxes.size()));
    for (std::size_t k = 0; k < count; ++k, oldest_ = (oldest_ + 1) % boxes.size()) {
      world_.remove(ids_[oldest_]);
      ids_[oldest_] = world_.add(boxes[oldest_], {}, oldest_);
    }
  }

  double churn_;
  World<D> world_;
  std::vector<Id> ids_;
  std::size_t moving_ = 0, oldest_ = 0;
  std::uint64_t began_less_ended_ = 0;
};

template <std::size_t D>
class WorldIndex final : public Index<D> {
public:
  explicit WorldIndex(std::span<const Box<D>> boxes) {
    for (std::size_t i = 0; i < boxes.size(); ++i) world_.add(boxes[i], {}, i);
    for (int frame = 0; frame < warm_up; ++frame) world_.step();
  }

  double query(const Box<D>& box) override {
    std::uint64_t sum = 0;
    world_.query(box, [&](Id, std::uint64_t index) { sum += index + 1; });
    return static_cast<double>(sum);
  }

  double raycast(const Ray<D>& ray) override {
    const auto hit = world_.raycast(ray.origin, ray.delta);
    return hit ? hit->t : missed;
  }

  double raycast_any(const Ray<D>& ray) override { return world_.raycast_any(ray.origin, ray.delta); }

  double nearest(const Point<D>& point, unsigned k) override {
    return world_.nearest(point, std::span(neighbors_).first(k)).back().distance;
  }

private:
  static constexpr int warm_up = 10;

  World<D> world_;
  std::array<typename World<D>::Neighbor, max_neighbors> neighbors_{};
};

}  // namespace

template <std::size_t D>
BoxContestant<D> make_world(double churn) {
  return std::make_unique<WorldContestant<D>>(churn);
}

template <std::size_t D>
std::unique_ptr<Index<D>> make_world_index(std::span<const Box<D>> boxes) {
  return std::make_unique<WorldIndex<D>>(boxes);
}

template BoxContestant<2> make_world<2>(double);
template BoxContestant<3> make_world<3>(double);
template std::unique_ptr<Index<2>> make_world_index(std::span<const Box<2>>);
template std::unique_ptr<Index<3>> make_world_index(std::span<const Box<3>>);

}  // namespace abut::bench

// abut's World as an engine.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <variant>
#include <vector>

#include <abut/world.hpp>

#include "frames/engine.hpp"

namespace abut::bench {

template <std::size_t D>
class WorldEngine final : public Engine<D> {
public:
  explicit WorldEngine(const Script<D>& script) : ids_(script.objects.size()) {
    for (const Object<D>& object : script.objects) add(object);
    step();
  }

  static EngineSetting<D> setting() {
    return {"World", [](const Script<D>& script) { return std::make_unique<WorldEngine>(script); }};
  }

  void play(const Frame<D>& frame) override {
    if (frame.restore) state_ = saved_[*frame.restore];
    change(frame);
    step();
    if (frame.reads_all_pairs) read_all_pairs();
    ask(frame);
    if (frame.save) saved_[*frame.save] = state_;
  }

  [[nodiscard]] Outcome outcome() const override { return {state_.pairs, found_}; }

private:
  struct State {
    World<D> world;
    Answer pairs;  ///< From the events alone: to read pairs() could do work that the next frame should.
  };

  void add(const Object<D>& object) {
    ids_[object.index] =
        std::visit([&](const auto& shape) { return state_.world.add(shape, object.filter, object.index); },
                   object.shape);
  }

  void change(const Frame<D>& frame) {
    World<D>& world = state_.world;
    if (frame.clear) world.clear();
    for (const std::uint32_t index : frame.removed) world.remove(ids_[index]);
    for (const Object<D>& object : frame.added) add(object);
    for (const Object<D>& object : frame.moved)
      std::visit([&](const auto& shape) { world.move(ids_[object.index], shape); }, object.shape);
    const std::span<const Id> ids = ids_;
    if (!frame.boxes.empty()) world.move(ids.first(frame.boxes.size()), frame.boxes);
    if (!frame.spheres.empty()) world.move(ids.first(frame.spheres.size()), frame.spheres);
  }

  void step() {
    state_.world.step();
    Answer pairs = state_.pairs;
    for (const Contact contact : state_.world.began()) pairs.add(contact.user_a, contact.user_b);
    for (const Contact contact : state_.world.ended()) pairs.remove(contact.user_a, contact.user_b);
    state_.pairs = pairs;
  }

  void read_all_pairs() const {
    Answer all;
    for (const Contact contact : state_.world.pairs()) all.add(contact.user_a, contact.user_b);
    if (all != state_.pairs) throw std::runtime_error("World's events do not add up to its pairs");
  }

  void ask(const Frame<D>& frame) {
    const QueryFilter filter{.mask = frame.query_mask};
    found_.clear();
    for (const Ray<D>& ray : frame.rays) {
      const auto hit = state_.world.raycast(ray.origin, ray.delta, filter);
      found_.push_back(hit ? hit->t : missed);
    }
    for (const auto& point : frame.nearest)
      found_.push_back(state_.world.nearest(point, 1, filter).at(0).distance);
  }

  State state_;
  std::array<State, saved_states> saved_;
  std::vector<Id> ids_;
  std::vector<double> found_;
};

}  // namespace abut::bench

#include "world/index/index.hpp"

#include <algorithm>

#include "support/instantiate.hpp"
#include "world/thresholds.hpp"

namespace abut::detail {
namespace {

using namespace thresholds;

/// The categories that a good share of these objects have.
template <std::size_t D, class T>
std::uint64_t common_categories(const SlotSet& slots, const Snapshot<D, T>& now) {
  std::array<std::uint64_t, category_sample> sample;
  std::size_t size = 0;
  slots.sample(std::min(slots.size(), sample.size()),
               [&](Slot slot) { sample[size++] = now.filter(slot).category; });
  std::uint64_t common = 0;
  for (const std::uint64_t category : std::span(sample).first(size))
    if (static_cast<std::size_t>(std::count(sample.data(), sample.data() + size, category)) *
            max_common_categories >=
        size)
      common |= category;
  return common;
}

}  // namespace

template <std::size_t D, class T>
void Index<D, T>::grow(std::size_t capacity) {
  if (capacity <= capacity_) return;
  for (const auto set : sets) (this->*set).grow(capacity);
  for (Layer<D, T>& layer : layers_) layer.grow(capacity);
  capacity_ = capacity;
}

template <std::size_t D, class T>
void Index<D, T>::start_over(const Objects<D, T>& objects) noexcept {
  for (Layer<D, T>& layer : layers_) layer.clear();
  moved_.clear();
  changed_before_.clear();
  refiltered_.assign(objects.now.occupied);
  ready_.store(0, std::memory_order_relaxed);
}

/// An object that is new, or has a new filter, starts among those at rest.
template <std::size_t D, class T>
void Index<D, T>::tell_layers(const Objects<D, T>& objects) noexcept {
  if (ready_.load(std::memory_order_relaxed) != 0) return;
  if (!refiltered_.empty()) {
    for (Layer<D, T>& layer : layers_) layer.dismiss(refiltered_);
    refiltered_.for_each_word([&](std::size_t word, std::uint64_t bits) {
      admit(resting, word, bits & objects.now.occupied.word(word), objects);
    });
    refiltered_.clear();
  }
  for (Layer<D, T>& layer : layers_) {
    if (!layer.members().empty())
      moved_.for_each_word([&](std::size_t word, std::uint64_t bits) { layer.note_moves(word, bits); });
    layer.finish_changes();
  }
  moved_.clear();
  ready_.store(is_told_bit, std::memory_order_release);
}

template <std::size_t D, class T>
void Index<D, T>::admit(std::size_t layer, std::size_t word, std::uint64_t bits,
                        const Objects<D, T>& objects) noexcept {
  if (bits == 0) return;
  std::uint64_t categories = Filter{}.category;
  if (objects.now.counts.custom_filters > 0) {
    categories = 0;
    SlotSet::for_each_in_word(word, bits,
                              [&](Slot slot) { categories |= objects.now.filter(slot).category; });
  }
  layers_[layer].admit(word, bits, categories);
}

// Which layer an object is in

template <std::size_t D, class T>
void Index<D, T>::regroup(const Objects<D, T>& objects) noexcept {
  tell_layers(objects);
  in_transit_.clear();
  objects.changed.for_each_word([&](std::size_t word, std::uint64_t bits) {
    active_.insert_word(word, bits);
    in_transit_.insert_word(word, bits & changed_before_.word(word) & ~objects.refiltered.word(word) &
                                      layers_[resting].members().word(word));
  });
  changed_before_.assign(objects.changed);
  // A few are quicker to update where they are than to keep in a tree that every query must walk too.
  const std::size_t old_movers = objects.size() - layers_[resting].members().size();
  if (in_transit_.size() + old_movers >= min_movers && !in_transit_.empty()) {
    if (in_transit_.size() > old_movers) common_categories_ = common_categories(in_transit_, objects.now);
    layers_[resting].dismiss(in_transit_);
    admit_movers(objects);
  }
  if (++steps_since_review_ == steps_between_mover_reviews) review_movers(objects);
}

/// For those in transit.
template <std::size_t D, class T>
void Index<D, T>::admit_movers(const Objects<D, T>& objects) noexcept {
  in_transit_.for_each_word([&](std::size_t word, std::uint64_t bits) {
    std::uint64_t rare = 0;
    if (objects.now.counts.custom_filters > 0)
      SlotSet::for_each_in_word(word, bits, [&](Slot slot) {
        rare |= std::uint64_t{(objects.now.filter(slot).category & ~common_categories_) != 0}
                << slot % word_bits;
      });
    admit(movers, word, bits & ~rare, objects);
    admit(rare_movers, word, rare, objects);
  });
  for (const std::size_t layer : {movers, rare_movers}) layers_[layer].take_memory_from(layers_[resting]);
  ready_.store(is_told_bit, std::memory_order_relaxed);
}

/// Puts the movers that have stopped back among those at rest, and the others where their categories belong.
template <std::size_t D, class T>
void Index<D, T>::review_movers(const Objects<D, T>& objects) noexcept {
  const auto take_movers = [&](auto word_at) {
    in_transit_.clear();
    for (const std::size_t layer : {movers, rare_movers})
      layers_[layer].members().for_each_word(
          [&](std::size_t word, std::uint64_t bits) { in_transit_.insert_word(word, bits & word_at(word)); });
  };
  const auto dismiss = [&] {
    for (const std::size_t layer : {movers, rare_movers}) layers_[layer].dismiss(in_transit_);
  };

  take_movers([&](std::size_t word) { return ~active_.word(word); });
  if (!in_transit_.empty()) {
    dismiss();
    in_transit_.for_each_word(
        [&](std::size_t word, std::uint64_t bits) { admit(resting, word, bits, objects); });
    for (const std::size_t layer : {movers, rare_movers}) layers_[resting].take_memory_from(layers_[layer]);
    ready_.store(is_told_bit, std::memory_order_relaxed);
  }
  active_.clear();
  steps_since_review_ = 0;

  // They are sorted afresh only once the rare have become the most, so that a sample's noise moves nothing.
  if (layers_[rare_movers].members().size() <= layers_[movers].members().size()) return;
  const std::uint64_t common = common_categories(layers_[rare_movers].members(), objects.now);
  if ((common & ~common_categories_) == 0) return;
  common_categories_ = common;
  take_movers([](std::size_t /*word*/) { return ~std::uint64_t{0}; });
  dismiss();
  admit_movers(objects);
}

// Catching up

template <std::size_t D, class T>
void Index<D, T>::catch_up(std::size_t layer, const Objects<D, T>& objects, const Workers& workers) {
  if (!layers_[layer].is_current()) {
    if (leaf_of_.size() < objects.extent()) {
      leaf_of_.resize(objects.extent());
      for (Layer<D, T>& each : layers_) each.tree().note_leaves_in(leaf_of_.data());
    }
    layers_[layer].catch_up(item_shapes(objects), workers);
  }
  ready_.store(ready_.load(std::memory_order_relaxed) | is_current_bit(layer), std::memory_order_release);
}

template <std::size_t D, class T>
void Index<D, T>::open_slowly(Scope<D, T>& scope, const Objects<D, T>& objects) {
  const std::scoped_lock lock(mutex_);
  const MemoryScope memory_scope(memory_);
  tell_layers(objects);
  std::size_t count = 0;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    Layer<D, T>& layer = layers_[i];
    if ((layer.categories() & scope.mask) == 0) continue;
    const bool scans = layer.turns_query_to_scan();
    if (!scans) catch_up(i, objects, {});
    scope.sources[count++] = scans ? &layer.as_list() : &layer.as_tree();
  }
}

template <std::size_t D, class T>
void Index<D, T>::prepare(const Objects<D, T>& objects, const Workers& workers) {
  tell_layers(objects);
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    if (!layers_[i].members().empty()) catch_up(i, objects, workers);
    layers_[i].narrow_categories();
  }
}

/// A layer that has mostly changed is searched with the changed objects, so its tree need not catch up.
template <std::size_t D, class T>
const SlotSet& Index<D, T>::for_step(const Objects<D, T>& objects, const SlotSet& probing,
                                     const Workers& workers, FunctionRef<void(const TreeView<D, T>&)> probe) {
  tell_layers(objects);
  SlotSet& rest = in_transit_;
  rest.assign(probing);
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const SlotSet& members = layers_[i].members();
    if (members.empty()) continue;
    std::size_t changed = 0;
    probing.for_each_word(
        [&](std::size_t word, std::uint64_t bits) { changed += count_bits(bits & members.word(word)); });
    if (members.size() - changed <= probing.size() * searched_per_probe) {
      members.for_each_word([&](std::size_t word, std::uint64_t bits) { rest.insert_word(word, bits); });
    } else {
      catch_up(i, objects, workers);
      probe(layers_[i].as_tree().tree);
    }
  }
  return rest;
}

template <std::size_t D, class T>
void Index<D, T>::release_scratch() {
  for (Layer<D, T>& layer : layers_) layer.tree().release_scratch();
}

template <std::size_t D, class T>
void Index<D, T>::shrink_to(std::size_t capacity, const Objects<D, T>& objects) {
  Index fresh;
  fresh.grow(capacity);
  layers_ = std::move(fresh.layers_);
  for (const auto set : sets) this->*set = std::move(fresh.*set);
  capacity_ = capacity;
  leaf_of_ = {};
  start_over(objects);
}

template <std::size_t D, class T>
std::uint64_t Index<D, T>::items_built() const {
  const std::scoped_lock lock(mutex_);
  std::uint64_t total = 0;
  for (const Layer<D, T>& layer : layers_) total += layer.tree().items_built();
  return total;
}

template <std::size_t D, class T>
void Index<D, T>::validate(const Objects<D, T>& objects) const {
  if (ready_.load(std::memory_order_relaxed) == 0) return;
  ABUT_CHECK(moved_.empty() && refiltered_.empty());
  std::size_t members = 0;
  for (const Layer<D, T>& layer : layers_) {
    layer.validate(item_shapes(objects));
    members += layer.members().size();
  }
  ABUT_CHECK(members == objects.size());
  objects.now.occupied.for_each([&](Slot slot) {
    ABUT_CHECK(std::ranges::any_of(layers_,
                                   [&](const Layer<D, T>& layer) { return layer.members().contains(slot); }));
  });
}

ABUT_INSTANTIATE_CLASS(Index);

}  // namespace abut::detail

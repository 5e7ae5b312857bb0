#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include <abut/options.hpp>

#include "world/event_finder.hpp"
#include "world/index.hpp"
#include "world/ledger.hpp"
#include "world/objects.hpp"
#include "world/slot_batch.hpp"

namespace abut::detail {

/// The parts of a World, and the order in which they change. The objects and the ledger are all that a caller
/// can observe; the index and the event finder are there for speed.
template <std::size_t D, class T>
class WorldState {
public:
  explicit WorldState(const Options& options) : objects_({options.touching, options.margin}) {}

  [[nodiscard]] const Objects<D, T>& objects() const { return objects_; }
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }

  /// The objects, for a change.
  Objects<D, T>& edit() noexcept {
    ++revision_;
    return objects_;
  }

  /// Rises with every change.
  [[nodiscard]] std::uint64_t revision() const { return revision_; }

  void step(const Workers& workers) {
    Objects<D, T>& objects = edit();
    try {
      ledger_.publish(finder_.find({objects, index_, nursery_, ledger_.pair_set(), workers}), objects);
    } catch (...) {
      finder_.forget();
      throw;
    }
    objects.finish_step();
  }

  /// Becomes a copy of `other`, or throws and stays as it is. Others may be querying `other`.
  void assign(WorldState& other) {
    const std::scoped_lock lock(other.index_mutex_);
    edit().reserve_like(other.objects_);
    ledger_.reserve_like(other.ledger_);
    index_.assign(other.index_);
    objects_ = other.objects_;
    ledger_ = other.ledger_;
    finder_.forget();
  }

  /// The index, up to date. Any number of threads may ask: the first after a change does the work.
  const Index<D, T>& index() {
    if (indexed_revision_.load(std::memory_order_acquire) == revision_) return index_;
    const std::scoped_lock lock(index_mutex_);
    if (indexed_revision_.load(std::memory_order_relaxed) != revision_) {
      index_.prepare_queries(objects_, nursery_);
      indexed_revision_.store(revision_, std::memory_order_release);
    }
    return index_;
  }

  [[nodiscard]] SlotBatch::Spare& spare_batch() { return spare_batch_; }

private:
  Objects<D, T> objects_;
  Ledger ledger_;
  std::uint64_t revision_ = 0;

  Index<D, T> index_;
  std::atomic<std::uint64_t> indexed_revision_ = 0;
  std::mutex index_mutex_;

  Nursery<D, T> nursery_;
  EventFinder<D, T> finder_;
  SlotBatch::Spare spare_batch_;
};

}  // namespace abut::detail

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/pair.hpp>

#include "support/assert.hpp"
#include "support/buffer.hpp"

namespace abut::detail {

/// Where a method writes its pairs. Every few thousand, while they are still in cache, they are refined
/// and then kept, counted or passed on.
///
/// A sink that returns false stops the output. Writing to it is still safe, but the pairs are discarded, so a
/// method asks `stopped()` once for each job, tile, leaf or row, and never in its innermost loop.
class PairOutput {
public:
  /// Moves the pairs worth keeping to the front, and returns how many they are. Any thread may call it.
  using Refine = FunctionRef<std::size_t(std::span<Pair>)>;
  using Sink = FunctionRef<bool(std::span<const Pair>)>;
  using Relay = FunctionRef<void(std::span<const Pair>)>;

  enum class Mode { keep, count, stream };

  /// Forgets the last search, but not its memory. The two functions must outlive the search.
  void start(Mode mode, Refine refine = {}, Sink sink = {});
  /// As `start`, for pairs that need a change on their way to `outer`: `relay` is given them, and writes
  /// there. This output stops when that one does.
  void start_nested(PairOutput& outer, Relay relay);

  void add(Pair pair) {
    *room(1) = pair;
    commit(1);
  }

  void add_all(std::span<const Pair> pairs);

  /// Space to write `count` pairs. Ask for a bounded number: streaming holds that many in memory.
  Pair* room(std::size_t count) {
    if (size_ + count > limit_) make_room(count);
    if constexpr (buffers_are_checked) pairs_.reserve(size_ + count, size_);  // the rest is out of bounds
    return pairs_.data() + size_;
  }

  /// Accepts the first `count` pairs written to the last `room`.
  void commit(std::size_t count) {
    ABUT_ASSERT(size_ + count <= limit_);
    size_ += count;
  }

  /// Refines and delivers what has been written. A search ends with it.
  void flush();

  [[nodiscard]] bool stopped() const { return stopped_; }
  /// The pairs written in vain since the stop, here and to nested outputs. It measures how prompt a method
  /// is.
  [[nodiscard]] std::uint64_t discarded() const { return discarded_; }

  /// The pairs that have passed refinement, up to the stop if there was one.
  [[nodiscard]] std::uint64_t total() const { return total_; }
  /// Those pairs themselves, in Mode::keep.
  [[nodiscard]] std::span<Pair> kept() { return {pairs_.data(), refined_}; }

  [[nodiscard]] std::size_t bytes() const { return pairs_.bytes(); }

private:
  friend class OrderedJobs;

  void make_room(std::size_t count);
  void deliver(std::span<const Pair> pairs);

  Mode mode_ = Mode::keep;
  Refine refine_;
  Sink sink_;
  Relay relay_;
  PairOutput* outer_ = nullptr;
  Buffer<Pair> pairs_;
  std::size_t refined_ = 0, size_ = 0, limit_ = 0;  // positions in pairs_, in ascending order
  std::uint64_t total_ = 0, discarded_ = 0;
  bool stopped_ = false;
};

}  // namespace abut::detail

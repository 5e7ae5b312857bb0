#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/function_ref.hpp>
#include <abut/pair.hpp>

#include "support/buffer.hpp"

namespace abut::detail {

/// Thrown through a method when a sink has asked to stop, so that no inner loop needs to check.
struct Stopped {};

/// Where a method writes its pairs. Every few thousand, while they are still in cache, they are refined
/// and then kept, counted or passed on.
class PairOutput {
public:
  /// Moves the pairs worth keeping to the front, and returns how many they are. Any thread may call it.
  using Refine = FunctionRef<std::size_t(std::span<Pair>)>;
  using Sink = FunctionRef<bool(std::span<const Pair>)>;

  enum class Mode { keep, count, stream };

  /// Forgets the last search, but not its memory. The two functions must outlive the search.
  void start(Mode mode, Refine refine = {}, Sink sink = {});

  void add(Pair pair) {
    *room(1) = pair;
    commit(1);
  }

  /// Space to write `count` pairs. Ask for a bounded number: streaming holds that many in memory.
  Pair* room(std::size_t count) {
    if (size_ + count > limit_) make_room(count);
    return pairs_.data() + size_;
  }

  /// Accepts the first `count` pairs written to the last `room`.
  void commit(std::size_t count) { size_ += count; }

  /// Refines and delivers what has been written. A search ends with it.
  void flush();

  /// The pairs that have passed refinement so far.
  [[nodiscard]] std::uint64_t total() const { return total_; }
  /// Those pairs themselves, in Mode::keep.
  [[nodiscard]] std::span<Pair> kept() { return {pairs_.data(), refined_}; }

  [[nodiscard]] std::size_t bytes() const { return pairs_.bytes(); }

private:
  friend class OrderedJobs;

  void make_room(std::size_t count);

  Mode mode_ = Mode::keep;
  Refine refine_;
  Sink sink_;
  Buffer<Pair> pairs_;
  std::size_t refined_ = 0, size_ = 0, limit_ = 0;  // positions in pairs_, in ascending order
  std::uint64_t total_ = 0;
};

}  // namespace abut::detail

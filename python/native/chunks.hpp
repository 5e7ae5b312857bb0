#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

#include <abut/pair.hpp>

#include "records.hpp"

namespace abut::python {

/// A row of the result, in NumPy's index type: signed, and wide enough for arithmetic on indices.
struct IndexPair {
  std::intptr_t a, b;
};

inline void append(Records<IndexPair>& records, std::span<const Pair> pairs) {
  std::ranges::transform(pairs, records.grow(pairs.size()).begin(), [](Pair pair) {
    return IndexPair{static_cast<std::intptr_t>(pair.a), static_cast<std::intptr_t>(pair.b)};
  });
}

using Sink = std::function<bool(std::span<const Pair>)>;

/// Turns a search that pushes its pairs into one that Python pulls from. The search has a thread of its own,
/// which never touches Python and runs only while `next` waits for it, so it holds one chunk at most.
class Chunks {
public:
  using Stream = std::function<void(const Sink&)>;

  Chunks(Stream stream, std::size_t chunk_size)
      : stream_(std::move(stream)), chunk_size_(chunk_size), thread_([this] { produce(); }) {}
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;

  ~Chunks() {
    hand_over(State::abandoned);
    thread_.join();
  }

  /// Empty once the search is over. For one caller at a time, which a Python generator ensures.
  Block next() {
    hand_over(State::searching);
    wait_while(State::searching);
    if (failure_) std::rethrow_exception(failure_);
    return chunk_.release();
  }

private:
  enum class State { paused, searching, abandoned, finished };

  void produce() {
    try {
      if (is_wanted()) stream_([this](std::span<const Pair> pairs) { return take(pairs); });
    } catch (...) {
      failure_ = std::current_exception();
    }
    hand_over(State::finished);
  }

  bool take(std::span<const Pair> pairs) {
    while (!pairs.empty()) {
      const std::size_t taken = std::min(pairs.size(), chunk_size_ - chunk_.size());
      append(chunk_, pairs.first(taken));
      pairs = pairs.subspan(taken);
      if (chunk_.size() < chunk_size_) break;
      hand_over(State::paused);
      if (!is_wanted()) return false;
    }
    return true;
  }

  /// Waits until the reader asks for another chunk or gives up.
  bool is_wanted() { return wait_while(State::paused) == State::searching; }

  void hand_over(State state) {
    const std::scoped_lock lock(mutex_);
    if (state_ != State::finished) state_ = state;
    changed_.notify_one();
  }

  State wait_while(State state) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return state_ != state; });
    return state_;
  }

  Stream stream_;
  std::size_t chunk_size_;
  Records<IndexPair> chunk_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::paused;
  std::thread thread_;  // last, because it uses all the rest
};

}  // namespace abut::python

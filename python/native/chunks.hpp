#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

#ifndef _WIN32
#include <unistd.h>
#endif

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
using Stream = std::function<void(const Sink&)>;

/// Turns a search that pushes its pairs into one that Python pulls from. The search has a thread of its own,
/// which never touches Python and runs only while `next` waits for it, so it holds one chunk at most.
class PausedSearch {
public:
  PausedSearch(Stream stream, std::size_t chunk_size)
      : stream_(std::move(stream)), chunk_size_(chunk_size), thread_([this] { produce(); }) {}
  PausedSearch(const PausedSearch&) = delete;
  PausedSearch& operator=(const PausedSearch&) = delete;

  ~PausedSearch() {
    hand_over(State::abandoned);
    thread_.join();
  }

  /// Empty once the search is over. For one caller at a time.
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

/// A PausedSearch that outlives a fork. The child has not got its thread, and so searches again, as far as
/// the parent had read: the order is the same every time.
class Chunks {
public:
  Chunks(Stream stream, std::size_t chunk_size) : stream_(std::move(stream)), chunk_size_(chunk_size) {}
  Chunks(const Chunks&) = delete;
  Chunks& operator=(const Chunks&) = delete;
  ~Chunks() { forget_if_forked(); }

  /// Empty once the search is over.
  Block next() {
    const std::scoped_lock lock(mutex_);
    forget_if_forked();
    if (!search_) {
      search_ = std::make_unique<PausedSearch>(stream_, chunk_size_);
      process_ = this_process();
      for (std::size_t chunk = 0; chunk < chunks_read_; ++chunk) search_->next();
    }
    ++chunks_read_;
    return search_->next();
  }

private:
  static int this_process() {
#ifdef _WIN32
    return 0;  // it has no fork
#else
    return getpid();
#endif
  }

  /// Destroying the search would wait for its thread for ever.
  void forget_if_forked() {
    if (process_ != this_process()) [[maybe_unused]]
      const PausedSearch* const leaked = search_.release();
  }

  Stream stream_;
  std::size_t chunk_size_, chunks_read_ = 0;
  std::mutex mutex_;
  int process_ = 0;  // in which the search has its thread
  std::unique_ptr<PausedSearch> search_;
};

}  // namespace abut::python

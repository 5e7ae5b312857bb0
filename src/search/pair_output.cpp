#include "search/pair_output.hpp"

#include <algorithm>

namespace abut::detail {
namespace {

/// 16 KiB of pairs, which are still in the first cache when they are refined.
constexpr std::size_t batch_size = 2048;

}  // namespace

void PairOutput::start(Mode mode, Refine refine, Sink sink) {
  ABUT_ASSERT(mode != Mode::count || !sink);
  mode_ = mode;
  refine_ = refine;
  sink_ = sink;
  relay_ = {};
  outer_ = nullptr;
  refined_ = size_ = limit_ = 0;
  total_ = discarded_ = 0;
  stopped_ = false;
}

void PairOutput::start_nested(PairOutput& outer, Relay relay) {
  ABUT_ASSERT(&outer != this);
  start(Mode::stream);
  relay_ = relay;
  outer_ = &outer;
  stopped_ = outer.stopped_;
}

void PairOutput::add_all(std::span<const Pair> pairs) {
  while (!pairs.empty() && !stopped_) {
    const std::size_t count = std::min(pairs.size(), batch_size);
    std::ranges::copy(pairs.first(count), room(count));
    commit(count);
    pairs = pairs.subspan(count);
  }
}

void PairOutput::flush() {
  ABUT_ASSERT(refined_ <= size_ && size_ <= limit_);
  if (stopped_) {
    for (PairOutput* output = this; output; output = output->outer_) output->discarded_ += size_ - refined_;
    size_ = refined_;
    return;
  }
  std::span<Pair> fresh(pairs_.data() + refined_, size_ - refined_);
  if (refine_ && !fresh.empty()) {
    const std::size_t kept = refine_(fresh);
    ABUT_ASSERT(kept <= fresh.size());
    fresh = fresh.first(kept);
  }
  if (mode_ == Mode::keep) refined_ += fresh.size();
  size_ = refined_;
  deliver(fresh);
}

void PairOutput::deliver(std::span<const Pair> pairs) {
  ABUT_ASSERT(!stopped_);
  if (pairs.empty()) return;
  total_ += pairs.size();
  if (outer_) {
    relay_(pairs);
    stopped_ = outer_->stopped_;
  } else if (sink_) {
    stopped_ = !sink_(pairs);
  }
}

void PairOutput::make_room(std::size_t count) {
  flush();
  pairs_.reserve(size_ + count + batch_size, size_);
  limit_ = size_ + count + batch_size;
}

}  // namespace abut::detail

#include "search/pair_output.hpp"

namespace abut::detail {
namespace {

constexpr std::size_t batch_size = 2048;

}  // namespace

void PairOutput::start(Mode mode, Refine refine, Sink sink) {
  mode_ = mode;
  refine_ = refine;
  sink_ = sink;
  refined_ = size_ = limit_ = 0;
  total_ = 0;
}

void PairOutput::flush() {
  std::span<Pair> fresh(pairs_.data() + refined_, size_ - refined_);
  if (refine_ && !fresh.empty()) fresh = fresh.first(refine_(fresh));
  total_ += fresh.size();
  if (mode_ == Mode::keep) refined_ += fresh.size();
  size_ = refined_;
  if (sink_ && !fresh.empty() && !sink_(fresh)) throw Stopped{};
}

void PairOutput::make_room(std::size_t count) {
  flush();
  pairs_.reserve(size_ + count + batch_size, size_);
  limit_ = size_ + count + batch_size;
}

}  // namespace abut::detail

#include "cli/adjacent.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace abut::cli {
namespace {

class WithoutAdjacent final : public Search {
public:
  WithoutAdjacent(std::unique_ptr<Search> search, const io::Dataset& first, const io::Dataset& second)
      : search_(std::move(search)), first_(first), second_(second) {}

  [[nodiscard]] std::uint32_t size() const override { return search_->size(); }

  std::uint64_t count() override {
    std::uint64_t total = 0;
    stream(0, size(), [&](std::span<const Pair> pairs) { total += pairs.size(); });
    return total;
  }

  void stream(std::uint32_t begin, std::uint32_t end, const PairSink& sink) override {
    search_->stream(begin, end, [&](std::span<const Pair> pairs) {
      kept_.clear();
      for (const Pair pair : pairs)
        if (!share_a_vertex(first_, second_, pair)) kept_.push_back(pair);
      sink(kept_);
    });
  }

private:
  std::unique_ptr<Search> search_;
  const io::Dataset &first_, &second_;
  std::vector<Pair> kept_;
};

}  // namespace

bool share_a_vertex(const io::Dataset& first, const io::Dataset& second, Pair faces) {
  const std::span<const io::Point> corners = first.corners_of(faces.a);
  return std::ranges::find_first_of(corners, second.corners_of(faces.b)) != corners.end();
}

std::unique_ptr<Search> without_adjacent(std::unique_ptr<Search> search, const io::Dataset& first,
                                         const io::Dataset& second) {
  return std::make_unique<WithoutAdjacent>(std::move(search), first, second);
}

}  // namespace abut::cli

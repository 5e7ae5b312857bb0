#include "cli/search.hpp"

#include <utility>
#include <variant>
#include <vector>

#include <abut/pair_finder.hpp>

namespace abut::cli {
namespace {

/// With one file, the second side is that same file.
template <class A, class B>
class TypedSearch final : public Search {
public:
  TypedSearch(std::span<const A> first, std::span<const B> second, bool two_files, Labels labels,
              const Options& options)
      : first_(first), second_(second), two_files_(two_files), labels_(std::move(labels)), finder_(options) {}

  [[nodiscard]] std::uint32_t size() const override { return static_cast<std::uint32_t>(first_.size()); }

  std::uint64_t count() override {
    return with_input(0, size(), [&](const auto&... input) { return finder_.count(input...); });
  }

  void stream(std::uint32_t begin, std::uint32_t end, const PairSink& sink) override {
    const auto pass_on = [&](std::span<const Pair> pairs) {
      if (begin == 0 && end == size()) return sink(pairs);
      batch_.clear();
      for (const Pair pair : pairs)
        if (two_files_ || pair.a < pair.b) batch_.push_back({begin + pair.a, second_begin(begin) + pair.b});
      sink(batch_);
    };
    with_input(begin, end, [&](const auto&... input) { finder_.stream(input..., pass_on); });
  }

private:
  [[nodiscard]] std::uint32_t second_begin(std::uint32_t begin) const { return two_files_ ? 0 : begin; }

  /// Calls `search` with the shapes, and the groups if there are any, for the pairs whose `a` is in a range.
  /// A part of one file is searched against the rest of it, which finds the pairs within the part twice.
  template <class Visitor>
  auto with_input(std::uint32_t begin, std::uint32_t end, Visitor search) {
    const bool two_sets = two_files_ || end != size();
    const std::span<const A> first = first_.subspan(begin, end - begin);
    const std::span<const B> second = second_.subspan(second_begin(begin));
    if (labels_[0].empty()) return two_sets ? search(first, second) : search(first);

    Groups groups{std::span(labels_[0]).subspan(begin, end - begin)};
    if (!two_sets) return search(first, groups);
    groups.second = std::span(labels_[two_files_]).subspan(second_begin(begin));
    return search(first, second, groups);
  }

  std::span<const A> first_;
  std::span<const B> second_;
  bool two_files_;
  Labels labels_;
  PairFinder<dimensions_in<A>, double> finder_;
  std::vector<Pair> batch_;
};

class FilteredSearch final : public Search {
public:
  FilteredSearch(std::unique_ptr<Search> search, std::function<bool(Pair)> keep)
      : keep_(std::move(keep)), search_(std::move(search)) {}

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
        if (keep_(pair)) kept_.push_back(pair);
      sink(kept_);
    });
  }

private:
  std::function<bool(Pair)> keep_;  // first, since it may own the shapes that are searched
  std::unique_ptr<Search> search_;
  std::vector<Pair> kept_;
};

}  // namespace

std::unique_ptr<Search> filtered(std::unique_ptr<Search> search, std::function<bool(Pair)> keep) {
  return std::make_unique<FilteredSearch>(std::move(search), std::move(keep));
}

std::unique_ptr<Search> make_search(const io::Shapes& first, const io::Shapes* second, Labels labels,
                                    const Options& options) {
  Options unsorted = options;
  unsorted.sorted = false;

  const auto make = [&]<class A, class B>(const std::vector<A>& a,
                                          const std::vector<B>& b) -> std::unique_ptr<Search> {
    if constexpr (dimensions_in<A> == dimensions_in<B>)
      return std::make_unique<TypedSearch<A, B>>(a, b, second != nullptr, std::move(labels), unsorted);
    else  // one of them is empty, so there are no pairs
      return std::make_unique<TypedSearch<A, A>>(a, std::span<const A>(), true, Labels(), unsorted);
  };
  return std::visit(make, first, second ? *second : first);
}

}  // namespace abut::cli

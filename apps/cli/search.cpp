#include "cli/search.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <variant>
#include <vector>

#include <abut/pair_finder.hpp>

#include "cli/groups.hpp"

namespace abut::cli {
namespace {

using Indices = std::span<const std::uint32_t>;

template <class Shape>
constexpr std::size_t dimensions_in = 0;
template <template <std::size_t, class> class Kind, std::size_t D>
constexpr std::size_t dimensions_in<Kind<D, double>> = D;

/// Some of a file's shapes, side by side, and where each came from.
template <class Shape>
class Selection {
public:
  explicit Selection(std::span<const Shape> all) : all_(all) {}

  void select_range(std::uint32_t begin, std::uint32_t end) {
    shapes_ = all_.subspan(begin, end - begin);
    indices_ = {};
    offset_ = begin;
  }

  /// Those of `members` that are in the range.
  void select_members(Indices members, std::uint32_t begin, std::uint32_t end) {
    members = {std::ranges::lower_bound(members, begin), std::ranges::lower_bound(members, end)};
    if (members.empty()) return select_range(0, 0);
    if (members.back() - members.front() + 1 == members.size())
      return select_range(members.front(), members.back() + 1);
    gathered_.clear();
    for (const std::uint32_t member : members) gathered_.push_back(all_[member]);
    shapes_ = gathered_;
    indices_ = members;
  }

  [[nodiscard]] std::uint32_t file_size() const { return static_cast<std::uint32_t>(all_.size()); }
  [[nodiscard]] std::span<const Shape> shapes() const { return shapes_; }
  [[nodiscard]] std::uint32_t index_in_file(std::uint32_t i) const {
    return indices_.empty() ? offset_ + i : indices_[i];
  }

private:
  std::span<const Shape> all_, shapes_;
  Indices indices_;  // empty if the shapes are a range from `offset_`
  std::uint32_t offset_ = 0;
  std::vector<Shape> gathered_;
};

/// With one file, the second side is that same file.
template <class A, class B>
class TypedSearch final : public Search {
public:
  TypedSearch(std::span<const A> first, std::span<const B> second, bool two_files,
              std::array<Groups, 2> groups, const Options& options)
      : first_(first),
        second_(second),
        two_files_(two_files),
        groups_(std::move(groups)),
        finder_(options),
        serial_finder_(on_one_thread(options)) {}

  [[nodiscard]] std::uint32_t size() const override { return first_.file_size(); }

  std::uint64_t count() override {
    std::uint64_t total = 0;
    for_each_group(0, size(), two_files_,
                   [&](Finder& finder, auto... sets) { total += finder.count(sets...); });
    return total;
  }

  void stream(std::uint32_t begin, std::uint32_t end, const PairSink& sink) override {
    // A part of one file is searched against the rest of it, which finds the pairs within the part twice.
    const bool two_sets = two_files_ || end != size();
    const auto pass_on = [&](std::span<const Pair> pairs) {
      batch_.clear();
      for (const Pair pair : pairs) {
        const Pair in_file{first_.index_in_file(pair.a),
                           two_sets ? second_.index_in_file(pair.b) : first_.index_in_file(pair.b)};
        if (two_files_ || in_file.a < in_file.b) batch_.push_back(in_file);
      }
      sink(batch_);
      return true;
    };
    const auto pass_as_is = [&](std::span<const Pair> pairs) {
      sink(pairs);
      return true;
    };
    const bool indices_match = groups_[0].size() == 0 && begin == 0 && end == size();
    for_each_group(begin, end, two_sets, [&](Finder& finder, auto... sets) {
      indices_match ? finder.stream(sets..., pass_as_is) : finder.stream(sets..., pass_on);
    });
  }

private:
  using Finder = PairFinder<dimensions_in<A>, double>;

  static Options on_one_thread(Options options) {
    options.threads = 1;
    return options;
  }

  /// Calls `search(finder, shapes)` or `search(finder, first, second)` for each group that could hold a pair.
  template <class Visitor>
  void for_each_group(std::uint32_t begin, std::uint32_t end, bool two_sets, Visitor search) {
    const std::uint32_t second_begin = two_files_ ? 0 : begin, second_end = second_.file_size();
    if (groups_[0].size() == 0) {
      first_.select_range(begin, end);
      second_.select_range(second_begin, second_end);
      return search_selection(two_sets, search);
    }
    for (std::size_t group = 0; group < groups_[0].size(); ++group) {
      first_.select_members(groups_[0][group], begin, end);
      if (first_.shapes().size() < (two_sets ? 1 : 2)) continue;
      if (two_sets) second_.select_members(groups_[two_files_][group], second_begin, second_end);
      search_selection(two_sets, search);
    }
  }

  template <class Visitor>
  void search_selection(bool two_sets, Visitor search) {
    // Merely counting the cores is a system call, which would cost more than a small group's search.
    constexpr std::size_t small_group = 1000;
    const std::size_t shapes = first_.shapes().size() + (two_sets ? second_.shapes().size() : 0);
    Finder& finder = shapes < small_group ? serial_finder_ : finder_;
    two_sets ? search(finder, first_.shapes(), second_.shapes()) : search(finder, first_.shapes());
  }

  Selection<A> first_;
  Selection<B> second_;
  bool two_files_;
  std::array<Groups, 2> groups_;
  Finder finder_, serial_finder_;
  std::vector<Pair> batch_;
};

}  // namespace

std::unique_ptr<Search> make_search(const io::Dataset& first, const io::Dataset* second,
                                    const Options& options) {
  const io::TextColumn no_labels;
  std::array<Groups, 2> groups = group_by_label(first.groups, second ? second->groups : no_labels);
  Options unsorted = options;
  unsorted.sorted = false;

  const auto make = [&]<class A, class B>(const std::vector<A>& a,
                                          const std::vector<B>& b) -> std::unique_ptr<Search> {
    if constexpr (dimensions_in<A> == dimensions_in<B>)
      return std::make_unique<TypedSearch<A, B>>(a, b, second != nullptr, std::move(groups), unsorted);
    else  // one of them is empty, so there are no pairs
      return std::make_unique<TypedSearch<A, A>>(a, std::span<const A>(), true, group_by_label({}, {}),
                                                 unsorted);
  };
  return std::visit(make, first.shapes, (second ? *second : first).shapes);
}

}  // namespace abut::cli

#include "neighbors/nearest.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "support/prefetch.hpp"

namespace abut::detail {
namespace {

/// Fewer seekers than this are quicker to walk the tree for than to gather candidates for.
constexpr std::size_t min_seekers_to_gather = 3;
/// With so few targets there is no need to guess, since all of them can be candidates.
constexpr std::size_t max_targets_taken_whole = 128;

/// With more candidates than this, the seekers are quicker to walk for. The reach is then too long, or they
/// are too far apart.
std::size_t max_candidates(std::size_t k, std::size_t seekers) { return (30 + 3 * k / 2) * (8 + seekers); }

/// How much further than the mean the k-th neighbour of nearly every seeker is, among random points. The
/// number of points in a ball varies by its square root.
template <std::size_t D>
double reach_factor(std::size_t k) {
  const auto count = static_cast<double>(k);
  const double volume = 1 + 3 / std::sqrt(count) + 2 / count;
  return D == 2 ? std::sqrt(volume) : std::cbrt(volume);
}

}  // namespace

template <std::size_t D>
class NearestSearch<D>::BlockSearch {
public:
  BlockSearch(const PointSets<D>& sets, Surroundings<D>& around, Buffer<Neighbor>& scratch,
              const Question& question)
      : sets_(sets), around_(around), scratch_(scratch), question_(question), k_(question.k) {
    around.need_only_nearest(k_ + 1);  // one may be the seeker
  }

  void answer_block(std::size_t block) {
    const PointTree<D>& seekers = *sets_.seekers;
    // Seekers on one spot all get one answer, but for the first k of them if they could find themselves.
    const std::size_t distinct = sets_.are_one() ? k_ + 1 : 1;
    for (std::size_t i = block; i < seekers.node(block).after;) {
      const PointNode<D>& node = seekers.node(i);
      if (!node.is_leaf() && !node.is_heap) {
        ++i;
        continue;
      }
      const std::size_t end = node.is_heap ? node.begin + std::min(node.size(), distinct) : node.end;
      for (std::size_t site = node.begin; site < node.end; ++site) {
        prefetch(&question_.distances[start_of(site)]);
        question_.indices.visit([&](const auto* indices) { prefetch(indices + start_of(site)); });
      }
      for (std::size_t begin = node.begin; begin < end; begin += max_leaf_points) {
        sets_.check_cancelled();
        std::array<std::uint32_t, max_leaf_points> sites;
        std::iota(sites.begin(), sites.end(), static_cast<std::uint32_t>(begin));
        answer_group({sites.data(), std::min(end - begin, max_leaf_points)});
      }
      for (std::size_t site = end; site < node.end; ++site) copy_row(end - 1, site);
      i = node.after;
    }
  }

private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  void answer_group(std::span<std::uint32_t> group) {
    const bool takes_all =
        around_.lattice().is_open() && sets_.targets->node(around_.root()).size() <= max_targets_taken_whole;
    while (!group.empty()) {
      if (!takes_all && (walks_owed_ > 0 || group.size() < min_seekers_to_gather)) {
        guess_ = answer_alone(group.front());
        group = group.subspan(1);
        walks_owed_ -= walks_owed_ > 0;
        continue;
      }
      PointBounds<D> box;
      for (const std::uint32_t site : group) box.include(sets_.seekers->position(site));
      // Far from the targets, the distance varies less than among them: by about the width of the group.
      const double limit = furthest(box);
      const double reach = takes_all ? limit : std::min({factor_ * guess_, guess_ + box.widest(), limit});
      if (collect(box, reach, max_candidates(k_, group.size()))) {
        backoff_ = 1;
        const std::size_t before = group.size();
        group = group.first(choose_among_candidates(group, reach, reach == limit));
        if (group.size() < min_seekers_to_gather) continue;
        walks_owed_ = 1;
        if (2 * group.size() < before) continue;
      } else {
        walks_owed_ = std::exchange(backoff_, 2 * backoff_);
      }
      // Where no guess holds for a group, one may for each half of it.
      answer_group(group.first(group.size() / 2));
      group = group.subspan(group.size() / 2);
    }
  }

  /// No neighbour of a seeker in that box can be further.
  [[nodiscard]] double furthest(const Box<D, double>& box) const {
    if (!around_.lattice().is_open()) return question_.max_distance;
    const double span = std::sqrt(squared_span(box, sets_.targets->node(around_.root()).box));
    return std::min(question_.max_distance, span + around_.slack(box, span));
  }

  /// Of points on one spot, only the first few can win: k, and one that may be the seeker.
  [[nodiscard]] std::size_t contenders(const PointNode<D>& node) const {
    return node.is_heap ? std::min(node.size(), k_ + 1) : node.size();
  }

  bool collect(const Box<D, double>& box, double reach, std::size_t most) {
    return around_.collect(box, reach, KeyRule::all_images,
                           [&](const PointNode<D>& node, double, const TreeImage<D>&) {
                             if (around_.collected() > most) return Visit::stop;
                             if (!node.is_heap) return Visit::enter;
                             around_.add(node, contenders(node));
                             return Visit::skip;
                           });
  }

  /// Answers the seekers that have k neighbours within reach, or all if `is_final`. Moves the others to the
  /// front, and returns how many they are.
  std::size_t choose_among_candidates(std::span<std::uint32_t> group, double reach, bool is_final) {
    const Candidates<D>& candidates = around_.gather(nullptr, 0);
    const float guess = around_.scaled(guess_ > 0 ? guess_ : reach / 4);
    Selecting selecting{k_, around_.tolerance(), guess * guess, around_.lengths(), around_.found()};
    best_ = {};
    Neighbor* const neighbors = scratch_.reserve(candidates.size);
    const Targets<D> targets = around_.targets_of(candidates);
    const std::uint32_t* const rows = sets_.targets->rows();

    std::array<Seeker<D>, max_leaf_points> seekers;
    for (std::size_t i = 0; i < group.size(); ++i)
      seekers[i] = {around_.local(sets_.seekers->position(group[i])), 0,
                    sets_.are_one() ? 2 * group[i] : no_key};

    std::size_t left = 0;
    double total = 0;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::uint32_t site = group[i];
      const std::size_t count = select_(candidates, seekers[i], selecting);
      with_exact_rule(sets_, around_.lattice(), site, [&](const auto& rule) {
        for (std::size_t n = 0; n < count; ++n) {
          const std::int32_t place = selecting.found[n];
          const std::uint32_t target = targets.site(place);
          neighbors[n] = {rule.distance(target, targets.image(place)), rows[target], target};
        }
      });
      if (!std::is_sorted(neighbors, neighbors + count)) sort_nearly_sorted({neighbors, count});
      const bool has_enough = count >= k_ && neighbors[k_ - 1].distance <= reach;
      total += has_enough ? neighbors[k_ - 1].distance : reach;
      if (has_enough || is_final) {
        write_row(site, {neighbors, std::min(count, k_)});
      } else {
        group[left++] = site;
      }
    }
    guess_ = total / static_cast<double>(group.size());
    return left;
  }

  /// Brings the k best to the front, in order. That is quickest if they are few, or nearly in order.
  void sort_nearly_sorted(std::span<Neighbor> neighbors) const {
    constexpr std::size_t few_ties = 8;
    if (k_ == 1 && !neighbors.empty())
      return std::swap(neighbors[0], *std::min_element(neighbors.begin(), neighbors.end()));
    if (neighbors.size() > std::min(max_ranked, k_ + few_ties)) {
      Neighbor *const first = neighbors.data(), *const kth = first + std::min(k_, neighbors.size()) - 1;
      std::nth_element(first, kth, first + neighbors.size());
      return std::sort(first, kth);
    }
    for (std::size_t i = 1; i < neighbors.size(); ++i)
      for (std::size_t j = i; j > 0 && neighbors[j] < neighbors[j - 1]; --j)
        std::swap(neighbors[j], neighbors[j - 1]);
  }

  /// The last walk's neighbours are k targets that are probably close, so the furthest of them is a good
  /// reach. It is infinite if there are none to go by.
  [[nodiscard]] double reach_of_last_walk(std::uint32_t seeker) const {
    if (best_.size() < k_ || !around_.lattice().is_open()) return infinity;
    const ExactRule<D, false> rule(sets_, around_.lattice(), seeker);
    double reach = 0;
    for (const Neighbor& neighbor : best_) {
      if (sets_.are_one() && neighbor.site == seeker) return infinity;
      reach = std::max(reach, rule.distance(neighbor.site, {}));
    }
    return reach;
  }

  /// Returns the distance to the k-th neighbour, or as far as it looked.
  double answer_alone(std::uint32_t site) {
    const std::array<double, D> position = sets_.seekers->position(site);
    const Box<D, double> box{position, position};
    const double limit = std::min(furthest(box), reach_of_last_walk(site));
    // A lattice has no end of images, so the reach begins well within the cell, and doubles.
    for (double reach = std::min(limit, around_.thickness() / 4);; reach = std::min(limit, 2 * reach)) {
      best_ = {scratch_.reserve(2 * k_ + max_leaf_points), 0};
      bound_ = reach;
      walk_images(site, box, around_.slack(box, reach));
      if (best_.size() >= k_ || reach == limit) break;
      sets_.check_cancelled();
    }
    keep_best();
    write_row(site, best_);
    return bound_;
  }

  /// The nearest images come first, which spares most of the others.
  void walk_images(std::uint32_t site, const Box<D, double>& box, double slack) {
    const ImageRange<D> images = around_.images_near(box, bound_ + slack);
    const auto for_each_image = [&](auto visit) {
      images.for_each([&](const auto& periods) {
        TreeImage<D> image;
        around_.make_image(periods, KeyRule::all_images, image);
        const Box<D, double> moved = around_.moved_back(box, image);
        visit(image, moved, squared_gap(moved, sets_.targets->node(around_.root()).box));
      });
    };
    const auto walk_those = [&](auto is_wanted) {
      for_each_image([&](const TreeImage<D>& image, const Box<D, double>& moved, double gap) {
        if (is_wanted(gap))
          with_exact_rule(sets_, around_.lattice(), site,
                          [&](const auto& rule) { walk(site, rule, image, moved, slack); });
      });
    };
    if (images.size() == 1) return walk_those([](double) { return true; });
    double least = infinity;
    for_each_image([&](const auto&, const auto&, double gap) { least = std::min(least, gap); });
    if (least > (bound_ + slack) * (bound_ + slack)) return;
    walk_those([=](double gap) { return gap == least; });
    keep_best();
    walk_those([=](double gap) { return gap != least; });
  }

  /// Depth first, and into the nearer child first.
  void walk(std::uint32_t seeker, const auto& rule, const TreeImage<D>& image, const Box<D, double>& place,
            double slack) {
    struct Pending {
      std::size_t node;
      double gap;
    };
    const PointTree<D>& targets = *sets_.targets;
    const auto pending = [&](std::size_t node) {
      return Pending{node, squared_gap(place, targets.node(node).box)};
    };
    const std::uint32_t own_site = sets_.are_one() && image.key_bit == 0 ? seeker : no_key;
    std::array<Pending, max_point_tree_depth + 1> stack;
    stack[0] = pending(around_.root());
    for (std::size_t size = 1; size > 0;) {
      const auto [index, gap] = stack[--size];
      const double most = (bound_ + slack) * (bound_ + slack);
      if (gap > most) continue;
      const PointNode<D>& node = targets.node(index);
      if (node.is_leaf() || node.is_heap) {
        for (std::size_t begin = node.begin, end = begin + contenders(node); begin < end;
             begin += max_leaf_points)
          offer(begin, std::min(begin + max_leaf_points, end), own_site, rule, image, most);
        continue;
      }
      const Pending first = pending(index + 1), second = pending(targets.node(index + 1).after);
      const bool first_is_nearer = first.gap <= second.gap;
      stack[size + first_is_nearer] = first;
      stack[size + !first_is_nearer] = second;
      size += 2;
    }
  }

  /// Adds the sites that are within the bound, whose square is at most `most`. They are up to a leaf's worth.
  void offer(std::size_t begin, std::size_t end, std::uint32_t own_site, const auto& rule,
             const TreeImage<D>& image, double most) {
    std::array<double, max_leaf_points> squares;
    for (std::size_t site = begin; site < end; ++site) {
      const std::array<double, D> vector = rule.vector(site, image);
      squares[site - begin] = dot(vector, vector);
    }
    for (auto site = static_cast<std::uint32_t>(begin); site < end; ++site) {
      if (HWY_LIKELY(squares[site - begin] > most) || site == own_site) continue;
      const double distance = std::sqrt(squares[site - begin]);
      if (distance > bound_) continue;
      best_ = {best_.data(), best_.size() + 1};
      best_.back() = {distance, sets_.targets->rows()[site], site};
    }
    if (best_.size() >= 2 * k_) keep_best();
  }

  /// Sorts the k best, drops the others, and tightens the bound.
  void keep_best() {
    sort_nearly_sorted(best_);
    if (best_.size() < k_) return;
    best_ = best_.first(k_);
    bound_ = best_.back().distance;
  }

  [[nodiscard]] std::size_t start_of(std::size_t site) const { return sets_.seekers->rows()[site] * k_; }

  void copy_row(std::size_t from, std::size_t to) const {
    const auto copy = [&](auto* rows) { std::copy_n(rows + start_of(from), k_, rows + start_of(to)); };
    copy(question_.distances.data());
    question_.indices.visit(copy);
  }

  void write_row(std::uint32_t site, std::span<const Neighbor> neighbors) const {
    while (!neighbors.empty() && neighbors.back().distance > question_.max_distance)
      neighbors = neighbors.first(neighbors.size() - 1);
    const Neighbor none{infinity, static_cast<std::uint32_t>(sets_.targets->size()), 0};
    const std::size_t k = k_, start = start_of(site);
    double* const distances = question_.distances.data();
    question_.indices.visit([&](auto* indices) {
      for (std::size_t n = 0; n < k; ++n) {
        const Neighbor& neighbor = n < neighbors.size() ? neighbors[n] : none;
        distances[start + n] = neighbor.distance;
        indices[start + n] = neighbor.row;
      }
    });
  }

  const PointSets<D>& sets_;
  Surroundings<D>& around_;
  Buffer<Neighbor>& scratch_;
  const Question& question_;
  std::size_t k_;
  double factor_ = reach_factor<D>(k_);
  Select<D> select_ = choose_select<D>();
  double guess_ = 0;  // at the distance to the k-th neighbour
  /// A walk makes a good guess. More of them are made after each failure to collect few enough candidates.
  std::size_t walks_owed_ = 1, backoff_ = 1;

  // Of a walk: those that may be among the nearest, in no order, and the distance that is still of
  // interest.
  std::span<Neighbor> best_;
  double bound_ = 0;
};

template <std::size_t D>
void NearestSearch<D>::answer(const PointSets<D>& sets, BlockQueue<D>& queue, const Question& question) {
  if (question.k == 0) return;
  if (sets.targets->size() == 0) {
    std::ranges::fill(question.distances, std::numeric_limits<double>::infinity());
    question.indices.visit([&](auto* indices) { std::fill_n(indices, question.indices.size(), 0); });
  }
  if (scratch_.size() < queue.workers()) scratch_.resize(queue.workers());
  queue.run([&](std::size_t worker, std::size_t block) {
    BlockSearch(sets, queue.surroundings(worker), scratch_[worker], question).answer_block(block);
  });
}

template class NearestSearch<2>;
template class NearestSearch<3>;

}  // namespace abut::detail

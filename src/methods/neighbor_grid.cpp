// The neighbour grid: each box lives in one cell, the one that holds its lowest corner, and is tested against
// that cell and those around it. That finds every pair as long as no box reaches past the next cell, so a
// larger box goes to a level whose cells are 2, 4, 8... times the size. The hierarchical grid is described in
// Ericson, "Real-Time Collision Detection" (2005), chapter 7.
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "methods/parts/batches.hpp"
#include "methods/parts/grid.hpp"
#include "methods/parts/pair_tester.hpp"
#include "search/broad_phase.hpp"
#include "support/buffer.hpp"

namespace abut::detail {
namespace {

/// The cells of a box's two corners, on the finest level.
template <std::size_t D>
struct Reach {
  CellNumbers<D> first, last;

  template <class T>
  Reach(const Box<D, T>& box, const Lattice& grid)
      : first(grid.cell_of(box.min)), last(grid.cell_of(box.max)) {}

  /// The finest level on which the box ends in the next cell at the latest. It comes from cell
  /// numbers, not from lengths, so no rounding can make it wrong.
  [[nodiscard]] int level() const {
    std::int64_t cells = 1;
    for (std::size_t d = 0; d < D; ++d) cells = std::max(cells, last[d] - first[d]);
    // This level is the first on which it can fit, and on the next it must.
    const int level = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(cells))) - 1;
    bool fits = true;
    for (std::size_t d = 0; d < D; ++d) fits &= (last[d] >> level) - (first[d] >> level) <= 1;
    return fits ? level : level + 1;
  }

  [[nodiscard]] Reach on_level(int level) const {
    Reach coarse = *this;
    for (std::size_t d = 0; d < D; ++d) coarse.first[d] >>= level, coarse.last[d] >>= level;
    return coarse;
  }
};

template <std::size_t D, class T>
struct Resident {
  Box<D, T> box;
  std::uint32_t index;
  /// Of its cell. Cells near each other never have the same one.
  std::uint64_t hash;
};

/// One level's hash table. A step along x moves just over one slot, so a row of neighbouring cells is one
/// run of residents, and the neighbours of the next box are next in memory.
struct Table {
  std::size_t first_slot = 0;
  int shift = 0;
  std::uint64_t x_step = 0;

  Table() = default;
  Table(std::size_t first, std::size_t residents)
      : first_slot(first),
        shift(64 - std::max(static_cast<int>(std::bit_width(residents)), 3)),
        x_step((hash_steps[0] >> (63 - shift)) | 1) {}

  [[nodiscard]] std::size_t end_slot() const { return slot_of(~std::uint64_t{0}) + 1; }
  [[nodiscard]] std::size_t slot_of(std::uint64_t hash) const { return first_slot + (hash >> shift); }

  template <std::size_t D>
  [[nodiscard]] std::uint64_t hash_of(CellNumbers<D> cell) const {
    const auto x = static_cast<std::uint64_t>(std::exchange(cell[0], 0));
    return x * x_step + detail::hash_of(cell);
  }
};

/// The boxes of one set, sorted by level and slot.
template <std::size_t D, class T>
class Levels {
public:
  using Item = Resident<D, T>;

  void build(std::span<const Box<D, T>> boxes, const Lattice& grid) {
    size_ = boxes.size();
    std::uint8_t* const levels = level_of_.reserve(size_);
    std::array<std::uint32_t, most_levels> counts{};
    occupied_ = 0;
    for (std::size_t i = 0; i < size_; ++i) {
      levels[i] = static_cast<std::uint8_t>(Reach(boxes[i], grid).level());
      ++counts[levels[i]];
      occupied_ |= std::uint64_t{1} << levels[i];
    }
    std::size_t slots = 0;
    for (std::uint64_t rest = occupied_; rest != 0; rest &= rest - 1) {
      const int level = std::countr_zero(rest);
      tables_[level] = Table(slots, counts[level]);
      slots = tables_[level].end_slot();
    }

    // A counting sort. Slot s ends up running from starts[s] to starts[s + 1].
    std::uint32_t* const starts = starts_.reserve(slots + 1);
    std::uint32_t* const next = starts + 1;
    std::uint64_t* const hashes = hashes_.reserve(size_);
    Item* const items = items_.reserve(size_);
    std::fill_n(starts, slots + 1, 0);
    for (std::size_t i = 0; i < size_; ++i) {
      hashes[i] = tables_[levels[i]].hash_of(Reach(boxes[i], grid).on_level(levels[i]).first);
      ++next[tables_[levels[i]].slot_of(hashes[i])];
    }
    std::exclusive_scan(next, next + slots, next, 0U);
    for (std::uint32_t i = 0; i < size_; ++i)
      items[next[tables_[levels[i]].slot_of(hashes[i])]++] = {boxes[i], i, hashes[i]};
  }

  [[nodiscard]] std::span<const Item> items() const { return {items_.data(), size_}; }
  /// Bit n is set if level n has any boxes.
  [[nodiscard]] std::uint64_t occupied() const { return occupied_; }

  /// Tests `item` against the boxes of `level` that live in the cells that it reaches, or just below them.
  void test_all_around(const Item& item, const Reach<D>& reach, int level, PairTester& tester) const {
    const Table& table = tables_[level];
    const std::uint64_t corner = table.hash_of(reach.first);
    for (std::int64_t z = D == 3 ? -1 : 0; z <= further(reach, 2); ++z)
      for (std::int64_t y = -1; y <= further(reach, 1); ++y)
        test_row(item, table, row(corner, y, z) - table.x_step, further(reach, 0) + 1, tester);
  }

  /// For one of this set's boxes on its own level: only the half of those that come after it, since the
  /// others test it in their turn.
  void test_ahead(const Item& item, const Reach<D>& reach, int level, PairTester& tester) const {
    const Table& table = tables_[level];
    const Item* const slot_end = items_.data() + starts_[table.slot_of(item.hash) + 1];
    tester.against(item, std::span(&item + 1, slot_end),
                   [&](const Item& other) { return other.hash == item.hash; });
    if (further(reach, 0) > 0) test_row(item, table, item.hash + table.x_step, 0, tester);
    for (std::int64_t z = 0; z <= further(reach, 2); ++z)
      for (std::int64_t y = z == 0 ? 1 : -1; y <= further(reach, 1); ++y)
        test_row(item, table, row(item.hash, y, z) - table.x_step, further(reach, 0) + 1, tester);
  }

private:
  static constexpr std::size_t most_levels = 63;

  /// 1 if the box reaches into the next cell on that axis, else 0.
  static std::int64_t further(const Reach<D>& reach, std::size_t d) {
    return d < D ? reach.last[d] - reach.first[d] : 0;
  }

  static std::uint64_t row(std::uint64_t hash, std::int64_t y, std::int64_t z) {
    return hash + hash_of<3>({0, y, z});
  }

  /// Tests the cell whose hash is `first`, and `more` cells after it along x: at most two.
  void test_row(const Item& item, const Table& table, std::uint64_t first, std::int64_t more,
                PairTester& tester) const {
    const std::uint64_t middle = first + (more == 0 ? 0 : table.x_step);
    const std::uint64_t last = first + static_cast<std::uint64_t>(more) * table.x_step;
    const auto test_slots = [&](std::size_t begin, std::size_t end) {
      if (starts_[begin] == starts_[end]) return;
      tester.against(item, std::span(items_.data() + starts_[begin], items_.data() + starts_[end]),
                     [=](const Item& other) {
                       return (other.hash == first) | (other.hash == middle) | (other.hash == last);
                     });
    };
    const bool wraps = last < first;
    test_slots(table.slot_of(first), wraps ? table.end_slot() : table.slot_of(last) + 1);
    if (wraps) test_slots(table.first_slot, table.slot_of(last) + 1);
  }

  std::size_t size_ = 0;
  std::uint64_t occupied_ = 0;
  std::array<Table, most_levels> tables_;
  Buffer<std::uint32_t> starts_;
  Buffer<Item> items_;
  Buffer<std::uint8_t> level_of_;
  Buffer<std::uint64_t> hashes_;
};

template <std::size_t D, class T>
class NeighborGrid final : public BroadPhase<D, T> {
public:
  Stats search(const Search<D, T>& search, PairOutput& output) override {
    const BothSets<D, T> boxes(search);
    grid_ = choose_grid(boxes, search.cell_size, {.best = 2, .least = 0x1p-10});
    sets_[0].build(search.first, grid_);
    sets_[1].build(search.second, grid_);

    Stats stats{.entries = boxes.size(), .cell_size = grid_.cell_size()};
    for (std::size_t set = 0; set < (search.two_sets ? 2 : 1); ++set) {
      const auto items = sets_[set].items();
      stats.tests += batches_.run(search, items.size(), output,
                                  [&](std::size_t begin, std::size_t end, PairOutput& own) {
                                    PairTester tester(search, own, set);
                                    for (std::size_t i = begin; i < end && !own.stopped(); ++i)
                                      test(items[i], set, search.two_sets, tester);
                                    return tester.tests();
                                  });
    }
    return stats;
  }

  [[nodiscard]] std::vector<Cell<D, T>> cells() const override {
    std::vector<std::pair<int, CellNumbers<D>>> homes;
    for (const Levels<D, T>& set : sets_) {
      for (const Resident<D, T>& item : set.items()) {
        const Reach reach(item.box, grid_);
        homes.emplace_back(reach.level(), reach.on_level(reach.level()).first);
      }
    }
    std::ranges::sort(homes, std::greater());
    homes.erase(std::unique(homes.begin(), homes.end()), homes.end());
    const std::uint64_t occupied = sets_[0].occupied() | sets_[1].occupied();
    std::vector<Cell<D, T>> result;
    result.reserve(homes.size());
    for (const auto& [level, cell] : homes)
      result.push_back({grid_.bounds_of<T>(cell, level), std::popcount(occupied >> (level + 1))});
    return result;
  }

private:
  /// A pair on two levels is tested by the finer box. On one level, with two sets, it is tested by the first.
  void test(const Resident<D, T>& item, std::size_t set, bool two_sets, PairTester& tester) const {
    const Levels<D, T>& others = sets_[two_sets ? 1 - set : 0];
    const Reach reach(item.box, grid_);
    const int own_level = reach.level();
    if (!two_sets) others.test_ahead(item, reach.on_level(own_level), own_level, tester);
    const int finest = two_sets && set == 0 ? own_level : own_level + 1;
    for (std::uint64_t rest = others.occupied() >> finest << finest; rest != 0; rest &= rest - 1) {
      const int level = std::countr_zero(rest);
      others.test_all_around(item, reach.on_level(level), level, tester);
    }
  }

  Lattice grid_;
  std::array<Levels<D, T>, 2> sets_;
  Batches batches_;
};

}  // namespace

ABUT_DEFINE_METHOD(make_neighbor_grid, NeighborGrid)

}  // namespace abut::detail

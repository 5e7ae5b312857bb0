#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <abut/detail/function_ref.hpp>

#include "support/prefetch.hpp"
#include "tree/node.hpp"

namespace abut::detail {

/// Stands in for a tree where building one would cost more than it saves. It packs the items whose bits are
/// set into small trees, in their own order, and calls `visit` on each until that returns false, as this
/// then does.
template <std::size_t D, class T>
bool scan(std::span<const std::uint64_t> words, const Box<D, T>* boxes,
          FunctionRef<bool(const TreeView<D, T>&)> visit);

/// Some items: a tree of them, or else a list to be scanned, with a bit for each.
template <std::size_t D, class T>
struct Source {
  TreeView<D, T> tree{};
  std::span<const std::uint64_t> listed{};
};

inline constexpr std::size_t max_sources = 3;

/// What one query looks at, and by which rules. An abut::Tree and a World differ only in how they fill it in.
template <std::size_t D, class T>
struct Scope {
  // With a default constructor, GCC would first clear it all, by an instruction that is slow to start.
  Scope() {}

  /// Between them, they hold each item that the query could want, once. The first that is null ends them.
  std::array<const Source<D, T>*, max_sources> sources{};
  ItemShapes<D, T> shapes{};

  bool touching = true, skip_leaving = false;
  Item ignored = no_item;
  /// Whether the next two could refuse an item.
  bool is_filtered = false;
  std::uint64_t mask = ~0ULL;
  std::uint32_t ignored_group = 0;

  /// What a world reads to name an item, by Item. Null for an abut::Tree.
  const std::uint32_t* generations = nullptr;
  const std::uint64_t* users = nullptr;

  /// The work done so far.
  std::uint64_t nodes_visited = 0;

  /// For an item's filter, or for the summary of several.
  [[nodiscard]] bool allows(const PairFilter& filter) const {
    return ((filter.category & mask) != 0) & ((ignored_group == 0) | (filter.group != ignored_group));
  }
  [[nodiscard]] bool hides_some() const { return is_filtered || ignored != no_item; }
  [[nodiscard]] bool sees(Item item) const {
    return item != ignored && (!is_filtered || allows(shapes.filter(item)));
  }
  [[nodiscard]] bool may_see_below(const Branch<D, T>& branch, std::size_t lane) const {
    return !is_filtered || allows(branch.filters[lane]);
  }

  /// For an item that is likely to be an answer.
  void prefetch_name(Item item) const {
    if (!users) return;
    prefetch(generations + item);
    prefetch(users + item);
  }

  /// Calls `visit(tree)` for each tree that has items, until it returns false.
  void for_each_tree(auto visit) const {
    for (const Source<D, T>* source : sources) {
      if (!source) return;
      if (!(source->tree.root ? visit(source->tree) : scan<D, T>(source->listed, shapes.boxes, visit)))
        return;
    }
  }
};

}  // namespace abut::detail

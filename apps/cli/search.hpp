// The search that `abut pairs` makes, whatever the files' shapes and groups.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include <abut/options.hpp>
#include <abut/pair.hpp>

#include "cli/groups.hpp"
#include "io/dataset.hpp"

namespace abut::cli {

template <class Shape>
inline constexpr std::size_t dimensions_in = 0;
template <template <std::size_t, class> class Kind, std::size_t D>
inline constexpr std::size_t dimensions_in<Kind<D, double>> = D;

using PairSink = std::function<void(std::span<const Pair>)>;

/// Its pairs are indices of the datasets' shapes.
class Search {
public:
  virtual ~Search() = default;

  /// The number of shapes in the first file.
  [[nodiscard]] virtual std::uint32_t size() const = 0;

  virtual std::uint64_t count() = 0;

  /// Passes on, in batches, the pairs whose `a` is at least `begin` and below `end`.
  virtual void stream(std::uint32_t begin, std::uint32_t end, const PairSink& sink) = 0;
};

/// A search of flat space. `second` may be null. The shapes must outlive the result, and two lists that are
/// not empty must have the same dimensions. `options.sorted` is ignored.
std::unique_ptr<Search> make_search(const io::Shapes& first, const io::Shapes* second, Labels labels,
                                    const Options& options);

/// Only those of its pairs for which `keep` is true.
std::unique_ptr<Search> filtered(std::unique_ptr<Search> search, std::function<bool(Pair)> keep);

/// Passes on every pair in ascending order, holding no more than `most_held` at a time, or one shape's pairs
/// if those are more. It searches again for each such portion.
void stream_sorted(Search& search, std::size_t most_held, const PairSink& sink);

}  // namespace abut::cli

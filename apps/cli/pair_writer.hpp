// Pairs as lines of CSV.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <abut/pair.hpp>
#include <abut/periodic.hpp>

#include "cli/extra_columns.hpp"
#include "cli/output.hpp"
#include "io/dataset.hpp"

namespace abut::cli {

/// `id` as one field of CSV. With `guard_formulas`, an id that a spreadsheet would run starts with '.
std::string csv_field(std::string id, bool guard_formulas);

/// Every shape's name, ready to copy. A name may be written thousands of times, so it is formatted once.
class Names {
public:
  /// What `copy` may write beyond a name's end.
  static constexpr std::size_t overrun = 16;

  Names(const io::Dataset& dataset, bool guard_formulas);

  /// Returns the end of the copy.
  char* copy(std::uint32_t shape, char* to) const;

  [[nodiscard]] std::size_t longest() const { return longest_; }

private:
  io::TextColumn fields_;
  std::size_t longest_ = 0;
};

class PairWriter {
public:
  PairWriter(Output& output, const Names& first, const Names& second, const ExtraColumns& extras);

  void write(std::span<const Pair> pairs);
  void write(std::span<const ImagePair<3>> pairs);
  void flush();

private:
  /// `write_extras(pair, to)` returns the end of what it wrote.
  template <class AnyPair, class Extras>
  void write_lines(std::span<const AnyPair> pairs, Extras write_extras);

  Output& output_;
  const Names &first_, &second_;
  const ExtraColumns& extras_;
  std::vector<char> buffer_;
  std::size_t used_ = 0;
};

}  // namespace abut::cli

// Slots, and sets of them as bits.
#pragma once

#include <hwy/base.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "support/bit_lists.hpp"
#include "support/list.hpp"
#include "support/sampler.hpp"
#include "support/workers.hpp"

namespace abut::detail {

/// Where an object is kept in a world's arrays: its Id's index().
using Slot = std::uint32_t;

/// Without an instruction for it, a count is slow, and most words are full or have one bit at most.
inline std::size_t count_bits(std::uint64_t bits) {
  if ((bits & (bits - 1)) == 0) return bits != 0;
  return bits == ~std::uint64_t{0} ? word_bits : static_cast<std::size_t>(std::popcount(bits));
}

/// A set of slots, as bits. A second level of bits marks the words in use, so going through a set costs what
/// is in it, however many slots there are. Only `grow` allocates.
class SlotSet {
public:
  /// Makes room for every slot below `capacity`.
  void grow(std::size_t capacity) {
    const std::size_t words = words_for(capacity);
    if (words <= words_.size()) return;
    used_words_.resize(words_for(words));
    words_.reserve_exactly(words);
    words_.resize(words);
  }

  HWY_INLINE void insert(Slot slot) noexcept {
    if (contains(slot)) return;
    mark(slot / word_bits, std::uint64_t{1} << slot % word_bits);
    ++size_;
  }

  /// Inserts slot `64 * index + i` for each set bit i.
  void insert_word(std::size_t index, std::uint64_t bits) noexcept {
    if (bits == 0) return;
    size_ += count_bits(bits & ~words_[index]);
    mark(index, bits);
  }

  void erase(Slot slot) noexcept { erase_word(slot / word_bits, std::uint64_t{1} << slot % word_bits); }

  void erase_word(std::size_t index, std::uint64_t bits) noexcept {
    bits &= word(index);
    if (bits == 0) return;
    words_[index] ^= bits;
    if (words_[index] == 0) used_words_[index / word_bits] ^= std::uint64_t{1} << index % word_bits;
    size_ -= count_bits(bits);
  }

  void clear() noexcept {
    if (empty()) return;
    for_each_word([&](std::size_t index, std::uint64_t /*bits*/) { words_[index] = 0; });
    std::ranges::fill(used_words_, 0);
    size_ = 0;
  }

  /// There must be room for the members of `other`.
  void assign(const SlotSet& other) noexcept {
    clear();
    other.for_each_word([&](std::size_t index, std::uint64_t bits) { mark(index, bits); });
    size_ = other.size_;
  }

  [[nodiscard]] bool contains(Slot slot) const {
    return (word(slot / word_bits) >> slot % word_bits & 1) != 0;
  }
  [[nodiscard]] std::uint64_t word(std::size_t index) const {
    return index < words_.size() ? words_[index] : 0;
  }
  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  /// The lowest member, or 0.
  [[nodiscard]] std::size_t lowest() const {
    for (std::size_t i = 0; i < used_words_.size(); ++i) {
      if (used_words_[i] == 0) continue;
      const std::size_t index = i * word_bits + lowest_bit(used_words_[i]);
      return index * word_bits + lowest_bit(words_[index]);
    }
    return 0;
  }

  /// One more than the highest member, or 0.
  [[nodiscard]] std::size_t limit() const {
    for (std::size_t i = used_words_.size(); i-- > 0;) {
      if (used_words_[i] == 0) continue;
      const std::size_t index = i * word_bits + static_cast<std::size_t>(std::bit_width(used_words_[i])) - 1;
      return index * word_bits + static_cast<std::size_t>(std::bit_width(words_[index]));
    }
    return 0;
  }

  /// Calls `visit(index, bits)` for each word that is not 0, in order. It may erase the slots of that word.
  void for_each_word(auto visit) const {
    if (empty()) return;
    for (std::size_t i = 0; i < used_words_.size(); ++i)
      for (std::uint64_t rest = used_words_[i]; rest != 0; rest &= rest - 1) {
        const std::size_t index = i * word_bits + lowest_bit(rest);
        visit(index, words_[index]);
      }
  }

  /// The same for one part of those words.
  void for_each_word(Part part, auto visit) const {
    Range wanted{0, size_};
    if (part.count > 1) {
      std::size_t words = 0;
      for (const std::uint64_t used : used_words_) words += count_bits(used);
      wanted = part.of(words);
    }
    std::size_t i = 0, passed = 0;
    while (passed < wanted.begin && passed + count_bits(used_words_[i]) <= wanted.begin)
      passed += count_bits(used_words_[i++]);
    for (; i < used_words_.size() && passed < wanted.end; ++i)
      for (std::uint64_t rest = used_words_[i]; rest != 0 && passed < wanted.end; rest &= rest - 1) {
        const std::size_t index = i * word_bits + lowest_bit(rest);
        if (passed++ >= wanted.begin) visit(index, words_[index]);
      }
  }

  /// Calls `visit(slot)` in ascending order. It may erase that slot.
  void for_each(auto visit) const {
    for_each_word([&](std::size_t index, std::uint64_t bits) { for_each_in_word(index, bits, visit); });
  }

  static void for_each_in_word(std::size_t index, std::uint64_t bits, auto&& visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<Slot>(index * word_bits + lowest_bit(bits)));
  }

  /// Calls `visit(slot)` for a sample of `count` members, at most `size()`, spread evenly among them.
  void sample(std::size_t count, auto visit) const {
    const Sampler sampler(size_, count);
    std::size_t drawn = 0, passed = 0, next = count > 0 ? sampler[0] : size_;
    for_each_word([&](std::size_t index, std::uint64_t bits) {
      const std::size_t end = passed + count_bits(bits);
      while (next < end) {
        for (; passed < next; ++passed) bits &= bits - 1;
        visit(static_cast<Slot>(index * word_bits + lowest_bit(bits)));
        next = ++drawn < count ? sampler[drawn] : size_;
      }
      passed = end;
    });
  }

  void validate() const {
    std::size_t members = 0;
    for (std::size_t index = 0; index < words_.size(); ++index) {
      ABUT_CHECK(bit_at(used_words_.data(), index) == (words_[index] != 0));
      members += count_bits(words_[index]);
    }
    ABUT_CHECK(members == size_);
  }

private:
  void mark(std::size_t index, std::uint64_t bits) noexcept {
    words_[index] |= bits;
    used_words_[index / word_bits] |= std::uint64_t{1} << index % word_bits;
  }

  List<std::uint64_t> words_, used_words_;
  std::size_t size_ = 0;
};

}  // namespace abut::detail

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <span>

#include <abut/detail/export.h>
#include <abut/id.hpp>
#include <abut/pair.hpp>

namespace abut {

/// Two objects of a World, with their user values. `a < b`, unless categories or one object were asked for.
struct Contact {
  Id a, b;
  std::uint64_t user_a, user_b;

  friend bool operator==(const Contact&, const Contact&) = default;
};

namespace detail {

struct ContactStore;
struct PairSet;

/// A place in one of a World's lists. Only the library can make sense of it.
struct ContactCursor {
  enum class List : std::uint8_t { pairs, began, ended };

  const ContactStore* store = nullptr;
  const PairSet* both_ways = nullptr;  ///< Set for the contacts of one object.
  List list = List::pairs;
  bool by_category = false;
  std::array<std::uint64_t, 2> categories{};
  std::array<std::size_t, 2> position{}, end{~std::size_t{0}, ~std::size_t{0}};

  [[nodiscard]] bool is_whole_list() const { return !by_category && !both_ways; }
};

/// A Contact that costs nothing to construct.
struct ContactRow {
  std::uint64_t a, b, user_a, user_b;
};

/// Writes some of the next contacts, and returns how many. That is 0 only at the end.
ABUT_API std::size_t read_contacts(ContactCursor& cursor, std::span<ContactRow> rows) noexcept;

}  // namespace detail

/// A view of one of a World's lists. It and its iterators are valid until that world next steps, is assigned
/// to or is destroyed, whatever else is done to the world.
class Contacts {
public:
  /// It reads a few contacts ahead, which hides the time that memory takes to answer.
  class Iterator {
  public:
    using iterator_concept = std::forward_iterator_tag;
    using iterator_category = std::input_iterator_tag;  // the older categories require a true reference
    using value_type = Contact;
    using difference_type = std::ptrdiff_t;
    using reference = Contact;

    struct pointer {
      Contact contact;
      const Contact* operator->() const { return &contact; }
    };

    Iterator() noexcept {}  // NOLINT(*-use-equals-default): that would have `{}` clear the rows
    Iterator(const Iterator& other) noexcept { *this = other; }
    Iterator& operator=(const Iterator& other) noexcept {  // NOLINT(*-self-assignment): it is harmless
      cursor_ = other.cursor_;
      next_ = other.next_;
      count_ = other.count_;
      for (std::uint32_t i = next_; i < count_; ++i) rows_[i] = other.rows_[i];
      return *this;
    }
    ~Iterator() = default;

    Contact operator*() const {
      const detail::ContactRow& row = rows_[next_];
      return {{row.a}, {row.b}, row.user_a, row.user_b};
    }
    pointer operator->() const { return {**this}; }

    Iterator& operator++() {
      if (++next_ == count_) read();
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }

    friend bool operator==(const Iterator& x, const Iterator& y) {
      if (x.count_ == 0 || y.count_ == 0) return x.count_ == y.count_;
      return x.rows_[x.next_].a == y.rows_[y.next_].a && x.rows_[x.next_].b == y.rows_[y.next_].b;
    }

  private:
    friend class Contacts;

    explicit Iterator(const detail::ContactCursor& cursor) : cursor_(cursor) { read(); }

    void read() {
      count_ = static_cast<std::uint32_t>(detail::read_contacts(cursor_, rows_));
      next_ = 0;
    }

    detail::ContactCursor cursor_;
    std::uint32_t next_ = 0, count_ = 0;  // the count is 0 at the end
    std::array<detail::ContactRow, 16> rows_;
  };

  using value_type = Contact;
  using iterator = Iterator;
  using const_iterator = Iterator;

  Contacts() = default;

  [[nodiscard]] Iterator begin() const { return Iterator(start_); }
  [[nodiscard]] Iterator end() const { return {}; }
  [[nodiscard]] bool empty() const { return start_.is_whole_list() ? size_ == 0 : begin() == end(); }
  /// The view must not be empty.
  [[nodiscard]] Contact front() const { return *begin(); }

  /// Immediate for a whole list. With categories, or for one object, it counts.
  [[nodiscard]] std::size_t size() const {
    return start_.is_whole_list() ? size_ : static_cast<std::size_t>(std::ranges::distance(begin(), end()));
  }

private:
  template <std::size_t D, class T>
  friend class World;

  Contacts(const detail::ContactCursor& start, std::size_t size) : start_(start), size_(size) {}

  [[nodiscard]] Contacts between(std::uint64_t category_a, std::uint64_t category_b) const {
    Contacts selected = *this;
    selected.start_.by_category = true;
    selected.start_.categories = {category_a, category_b};
    return selected;
  }

  detail::ContactCursor start_;
  std::size_t size_ = 0;
};

}  // namespace abut

template <>
inline constexpr bool std::ranges::enable_view<abut::Contacts> = true;
template <>
inline constexpr bool std::ranges::enable_borrowed_range<abut::Contacts> = true;

#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <span>

#include <abut/id.hpp>
#include <abut/pair.hpp>

namespace abut {

/// Two objects of a World, with their user values. `a < b`, unless categories were asked for.
struct Contact {
  Id a, b;
  std::uint64_t user_a, user_b;

  friend bool operator==(const Contact&, const Contact&) = default;
};

namespace detail {

/// What a World's last step recorded of one object. Later changes to the world leave it alone.
struct Label {
  Id id;
  std::uint64_t user = 0;
  std::uint64_t category = 0;
  std::uint64_t former_category = 0;  ///< at the step before
};

/// The pairs that are in just one of two ascending lists. They index `labels`.
struct ContactList {
  std::span<const Pair> base, toggled;
  std::size_t size = 0;
  const Label* labels = nullptr;
  std::uint64_t Label::* category = &Label::category;
};

}  // namespace detail

/// A view of one of a World's lists. It and its iterators are valid until that world next steps, is assigned
/// to or is destroyed, whatever else is done to the world.
class Contacts {
public:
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

    Iterator() = default;

    Contact operator*() const { return {a_->id, b_->id, a_->user, b_->user}; }
    pointer operator->() const { return {**this}; }

    Iterator& operator++() {
      while (take_pair() && selecting_ && !turn_to_match()) continue;
      return *this;
    }
    Iterator operator++(int) {
      const Iterator before = *this;
      ++*this;
      return before;
    }

    friend bool operator==(const Iterator& x, const Iterator& y) { return x.a_ == y.a_ && x.b_ == y.b_; }

  private:
    friend class Contacts;

    /// Goes to the list's next pair, or to the end.
    bool take_pair() {
      auto& base = rest_.base;
      auto& toggled = rest_.toggled;
      while (!toggled.empty() && !base.empty() && toggled[0] == base[0])
        base = base.subspan(1), toggled = toggled.subspan(1);
      if (!toggled.empty() && (base.empty() || toggled[0] < base[0])) return take_from(toggled);
      if (!base.empty()) return take_from(base);
      a_ = b_ = nullptr;
      return false;
    }

    bool take_from(std::span<const Pair>& pairs) {
      a_ = rest_.labels + pairs[0].a, b_ = rest_.labels + pairs[0].b;
      pairs = pairs.subspan(1);
      return true;
    }

    bool turn_to_match() {
      if (matches(a_, b_)) return true;
      const detail::Label* const first = a_;
      a_ = b_, b_ = first;
      return matches(a_, b_);
    }

    [[nodiscard]] bool matches(const detail::Label* a, const detail::Label* b) const {
      return (a->*rest_.category & category_a_) != 0 && (b->*rest_.category & category_b_) != 0;
    }

    detail::ContactList rest_;
    const detail::Label *a_ = nullptr, *b_ = nullptr;
    bool selecting_ = false;
    std::uint64_t category_a_ = 0, category_b_ = 0;
  };

  using value_type = Contact;
  using iterator = Iterator;
  using const_iterator = Iterator;

  Contacts() = default;

  [[nodiscard]] Iterator begin() const { return ++Iterator(before_first_); }
  [[nodiscard]] Iterator end() const { return {}; }
  [[nodiscard]] bool empty() const { return begin() == end(); }
  /// The view must not be empty.
  [[nodiscard]] Contact front() const { return *begin(); }

  /// Immediate for a whole list. With categories, it walks the list.
  [[nodiscard]] std::size_t size() const {
    if (!before_first_.selecting_) return before_first_.rest_.size;
    return static_cast<std::size_t>(std::ranges::distance(begin(), end()));
  }

private:
  template <std::size_t D, class T>
  friend class World;

  explicit Contacts(const detail::ContactList& list) { before_first_.rest_ = list; }

  [[nodiscard]] Contacts between(std::uint64_t category_a, std::uint64_t category_b) const {
    Contacts selected = *this;
    selected.before_first_.selecting_ = true;
    selected.before_first_.category_a_ = category_a;
    selected.before_first_.category_b_ = category_b;
    return selected;
  }

  Iterator before_first_;
};

}  // namespace abut

template <>
inline constexpr bool std::ranges::enable_view<abut::Contacts> = true;
template <>
inline constexpr bool std::ranges::enable_borrowed_range<abut::Contacts> = true;

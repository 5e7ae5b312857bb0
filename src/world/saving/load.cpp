// Whatever follows from the saved values, such as a search box, is worked out again by the same edits that a
// caller makes. Whatever does not is checked. The one thing that cannot be checked is that the saved pairs
// overlapped, since the shapes of that moment are not saved; so the next step does not rely on it.
#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include <abut/error.hpp>

#include "geometry/validation.hpp"
#include "support/errors.hpp"
#include "support/instantiate.hpp"
#include "world/saving/format.hpp"

namespace abut::detail::saving {
namespace {

constexpr std::size_t min_slot_size = 5, filter_and_user_size = 28, pair_size = 8, former_category_size = 12;

[[noreturn]] void refuse(const std::string& cause) {
  fail(Error::Cause::bad_argument, Error::no_index, cause);
}

/// Reads the numbers between the header and the checksum, and throws rather than read past them.
class Reader {
public:
  /// Throws unless the bytes are a whole saved world, of a version that is known, with the right checksum.
  explicit Reader(std::span<const std::byte> bytes);

  template <class Value>
  Value number() {
    field_ = next_;
    require(bytes_.size() - next_ >= sizeof(Value), "it ends in the middle of its data");
    next_ += sizeof(Value);
    return number_at<Value>(&bytes_[field_]);
  }

  /// The length of a list, which is believed only if the rest of the bytes could hold it.
  template <class Count>
  std::size_t count(std::size_t min_item_size) {
    const auto items = number<Count>();
    require(items <= room_for(min_item_size), "a list is longer than the bytes that are left");
    return static_cast<std::size_t>(items);
  }

  /// How many items of that size the rest of the bytes could hold.
  [[nodiscard]] std::size_t room_for(std::size_t item_size) const {
    return (bytes_.size() - next_) / item_size;
  }

  /// Otherwise it throws, naming the place of the last number read.
  void require(bool holds, const char* otherwise) const {
    if (!holds) refuse_as_damaged(otherwise);
  }

  void require_end();

private:
  [[noreturn]] void refuse_as_damaged(const char* cause) const;

  std::span<const std::byte> bytes_;
  std::size_t field_ = 0, next_ = header_size;
};

Reader::Reader(std::span<const std::byte> bytes) {
  const std::size_t compared = std::min(bytes.size(), signature.size());
  if (!std::ranges::equal(bytes.first(compared), std::as_bytes(std::span(signature)).first(compared)))
    refuse("these bytes are not a saved world, or their start is damaged: they do not begin with \"" +
           std::string(signature) + '"');

  const std::string size = std::to_string(bytes.size());
  if (bytes.size() < header_size + checksum_size)
    refuse("the saved world is cut short: it has only " + size + " bytes");
  const auto length = number_at<std::uint64_t>(&bytes[length_offset]);
  if (length > bytes.size())
    refuse("the saved world is cut short: it has " + size + " of its " + std::to_string(length) + " bytes");
  if (length < bytes.size())
    refuse("the saved world is damaged, or followed by other data: it has " + size +
           " bytes, and says that it has " + std::to_string(length));

  bytes_ = bytes.first(bytes.size() - checksum_size);
  const bool is_intact = checksum(bytes_) == number_at<std::uint32_t>(&bytes[bytes_.size()]);
  field_ = signature.size();
  const auto its_version = number_at<std::uint32_t>(&bytes[field_]);
  if (its_version > version)
    refuse(std::string("the saved world is ") + (is_intact ? "" : "damaged, or ") +
           "from a newer release: its format is version " + std::to_string(its_version) +
           ", and this release reads up to " + std::to_string(version));
  if (!is_intact) refuse("the saved world is damaged: its checksum does not match");
  require(its_version > 0, "there is no format version 0");
}

void Reader::require_end() {
  field_ = next_;
  require(next_ == bytes_.size(), "there are bytes after its last list");
}

void Reader::refuse_as_damaged(const char* cause) const {
  refuse("the saved world is damaged at byte " + std::to_string(field_) + ": " + cause);
}

std::string world_type(std::size_t dimensions, std::size_t scalar_size) {
  return "World<" + std::to_string(dimensions) + (scalar_size == sizeof(float) ? ", float>" : ", double>");
}

void read_space(Reader& in, std::size_t dimensions, std::size_t scalar_size) {
  const auto its_dimensions = in.number<std::uint8_t>();
  in.require(its_dimensions == 2 || its_dimensions == 3, "the dimension is neither 2 nor 3");
  const auto its_scalar_size = in.number<std::uint8_t>();
  in.require(its_scalar_size == sizeof(float) || its_scalar_size == sizeof(double),
             "the scalar is neither float nor double");
  if (its_dimensions != dimensions || its_scalar_size != scalar_size)
    refuse(std::string("the saved world has another ") +
           (its_dimensions != dimensions ? "dimension" : "scalar") + ": it is a " +
           world_type(its_dimensions, its_scalar_size) + ", and this is a " +
           world_type(dimensions, scalar_size));
}

OverlapRule read_rule(Reader& in) {
  const auto touching = in.number<std::uint8_t>();
  in.require(touching <= 1, "touching is neither 0 nor 1");
  const auto margin = in.number<double>();
  in.require(margin >= 0, "the margin is negative or NaN");
  return {touching == 1, margin};
}

template <std::size_t D, class T>
class Loader {
public:
  Loader(Reader& in, State<D, T>& state)
      : in_(in), state_(state), objects_(state.objects), contacts_(state.contacts) {}

  void read() {
    const auto changed = in_.number<std::uint32_t>();
    read_slots();
    in_.require(changed <= slots(), "the last step changed more objects than there are slots");
    state_.last_step.changed = changed;
    restore_last_step();
    read_free_slots();
    read_retagged();
    read_lists();
    read_tags();
    in_.require_end();
  }

private:
  static constexpr std::size_t min_object_size = min_slot_size + sizeof(Sphere<D, T>) + filter_and_user_size;

  [[nodiscard]] std::size_t slots() const { return objects_.ids.generations.size(); }
  [[nodiscard]] bool is_present(Slot slot) const { return objects_.ids.in_use(slot); }
  [[nodiscard]] bool was_stepped(Slot slot) const { return objects_.before.occupied.contains(slot); }

  Slot read_slot_number() {
    const auto slot = in_.number<Slot>();
    in_.require(slot < slots(), "a slot is named that does not exist");
    return slot;
  }

  std::array<T, D> read_vector() {
    std::array<T, D> vector;
    for (T& x : vector) x = in_.number<T>();
    return vector;
  }

  void read_slots() {
    const std::size_t count = in_.count<std::uint32_t>(min_slot_size);
    in_.require(count <= max_shapes, "it has more slots than a world can");
    state_.reserve(std::min(count, in_.room_for(min_object_size)));
    state_.prepare_ids(count);
    flags_.reserve(count);
    for (Slot slot = 0; slot < count; ++slot) {
      objects_.ids.generations[slot] = in_.number<std::uint32_t>();
      const auto flags = in_.number<std::uint8_t>();
      in_.require(flags <= all_flags && (is_present(slot) || (flags & is_sphere) == 0),
                  "a slot has unknown flags");
      in_.require((flags & has_changed) != 0 || is_present(slot) == ((flags & was_present) != 0),
                  "an object came or went, but is said not to have changed");
      flags_.push_back(flags);
      if (is_present(slot) || flags != 0) state_.extend_to(slot + 1);
      if (!is_present(slot)) continue;
      if ((flags & is_sphere) != 0) {
        state_.prepare_spheres();
        read_object(slot, Sphere<D, T>{read_vector(), in_.number<T>()});
      } else {
        read_object(slot, Box<D, T>{read_vector(), read_vector()});
      }
    }
  }

  void read_object(Slot slot, const auto& shape) {
    in_.require(is_valid(shape), "a shape is not valid");
    const Filter filter{in_.number<std::uint64_t>(), in_.number<std::uint64_t>(),
                        in_.number<std::uint32_t>()};
    state_.prepare_filter(filter);
    objects_.place(slot, shape, filter, in_.number<std::uint64_t>());
  }

  /// Takes the objects to have been at the last step as they are now, and then sets the changed ones apart.
  void restore_last_step() {
    contacts_.retag(objects_);
    objects_.finish_step();
    for (Slot slot = 0; slot < slots(); ++slot)
      if ((flags_[slot] & has_changed) != 0) objects_.forget_past(slot, (flags_[slot] & was_present) != 0);
  }

  void read_free_slots() {
    IdPool<>& ids = objects_.ids;
    const auto is_free = [&](Slot slot) {
      return !is_present(slot) && !was_stepped(slot) && !ids.is_worn_out(slot);
    };
    SlotSet unlisted;
    unlisted.grow(slots());
    for (Slot slot = 0; slot < slots(); ++slot)
      if (is_free(slot)) unlisted.insert(slot);

    in_.require(in_.count<std::uint32_t>(sizeof(Slot)) == unlisted.size(), "the free slots are miscounted");
    for (Slot* link = &ids.first_free; !unlisted.empty(); link = &ids.next_free[*link]) {
      *link = read_slot_number();
      in_.require(unlisted.contains(*link), "a slot that is listed as free is in use, or listed twice");
      unlisted.erase(*link);
    }
  }

  void read_retagged() {
    for (std::size_t left = in_.count<std::uint32_t>(sizeof(Slot)); left > 0; --left) {
      const Slot slot = read_slot_number();
      in_.require((is_present(slot) || flags_[slot] != 0) && !objects_.is_retagged.contains(slot),
                  "a slot that is listed as edited is empty, or listed twice");
      objects_.note_retagged(slot);
    }
    objects_.changed.for_each([&](Slot slot) {
      in_.require(objects_.is_retagged.contains(slot) || (is_present(slot) && was_stepped(slot)),
                  "an object came or went, but is not listed as edited");
    });
  }

  void read_pairs(List<Pair>& list, auto is_possible) {
    const std::size_t count = in_.count<std::uint64_t>(pair_size);
    list.reserve_exactly(count);
    while (list.size() < count) {
      const Pair pair{read_slot_number(), read_slot_number()};
      in_.require(pair.a < pair.b && (list.empty() || list[list.size() - 1] < pair),
                  "pairs are out of order");
      in_.require(is_possible(pair), "a pair is at odds with the objects, or with the other lists");
      list.push_back(pair);
    }
  }

  void read_lists() {
    PairSet& pairs = contacts_.pairs;
    read_pairs(pairs.base, [&](Pair pair) { return was_stepped(pair.a) && was_stepped(pair.b); });
    pairs.size = pairs.base.size();
    read_pairs(contacts_.began, [&](Pair pair) { return pairs.contains(pair); });
    read_pairs(contacts_.ended, [&](Pair pair) { return !pairs.contains(pair); });

    auto& former = contacts_.former_categories;
    for (std::size_t left = in_.count<std::uint32_t>(former_category_size); left > 0; --left) {
      const Slot slot = read_slot_number();
      in_.require(was_stepped(slot) && (former.empty() || former[former.size() - 1].slot < slot),
                  "a former category is out of order, or of no object");
      former.push_back({slot, in_.number<std::uint64_t>()});
    }
  }

  void read_tags() {
    for_each_saved_tag(objects_, contacts_.ended, [&](Slot slot) {
      const auto generation = in_.number<std::uint32_t>();
      // The subtraction wraps around for a slot that is worn out.
      const std::uint32_t now = objects_.ids.generations[slot], last_removed = now - 1;
      const bool fits = !was_stepped(slot) ? generation % 2 == 1 && generation <= last_removed
                                           : generation == (is_present(slot) ? now : last_removed);
      in_.require(fits, "a contact names an Id that its slot cannot have had");

      state_.extend_to(slot + 1);
      contacts_.tags.resize(objects_.extent());
      contacts_.categories.resize(objects_.extent());
      contacts_.categories[slot] = in_.number<std::uint64_t>();
      contacts_.tags[slot] = {{std::uint64_t{slot} << 32 | generation}, in_.number<std::uint64_t>()};
      // The next step's `ended` gives a removed object's last user value.
      if (!is_present(slot) && was_stepped(slot)) objects_.users[slot] = in_.number<std::uint64_t>();
    });
  }

  Reader& in_;
  State<D, T>& state_;
  Objects<D, T>& objects_;
  ContactStore& contacts_;
  List<std::uint8_t> flags_;
};

}  // namespace

template <std::size_t D, class T>
State<D, T> load(std::span<const std::byte> bytes) {
  Reader in(bytes);
  read_space(in, D, sizeof(T));
  State<D, T> state(read_rule(in));
  Loader<D, T>(in, state).read();
  if (assertions_are_on) state.validate();
  return state;
}

#define ABUT_INSTANTIATE(D, T) template State<D, T> load(std::span<const std::byte>);
ABUT_FOR_EACH_SPACE(ABUT_INSTANTIATE)
#undef ABUT_INSTANTIATE

}  // namespace abut::detail::saving

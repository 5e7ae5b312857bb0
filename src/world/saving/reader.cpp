#include "world/saving/reader.hpp"

#include <algorithm>

#include <abut/error.hpp>

#include "support/errors.hpp"

namespace abut::detail::saving {

void refuse(const std::string& cause) { fail(Error::Cause::bad_argument, Error::no_index, cause); }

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

}  // namespace abut::detail::saving

// A file as a stream of bytes or of UTF-8 text, and the limits on its size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "io/text.hpp"

namespace abut::io {

/// Far above real use. They make a wrong or endless file fail quickly, before it fills the memory.
namespace limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

inline constexpr std::size_t line_bytes = 64 * mebibyte;  ///< a row, a line of a mesh or a JSON string
inline constexpr std::size_t columns = 100'000;           ///< and as many lines in a PLY header
inline constexpr std::size_t lines_above_header = 1000;
inline constexpr std::size_t nesting = 256;            ///< JSON arrays and objects
inline constexpr std::size_t records = 1'000'000'000;  ///< and as many vertices
inline constexpr std::size_t corners = 1'000'000;      ///< of one face

}  // namespace limits

/// No UTF-8 holds this byte. It stands for whatever could not be decoded, so that it is refused only if used.
inline constexpr char undecodable = '\xFF';

/// Whether the system's iconv can read it.
bool is_known_encoding(const std::string& name);

/// The encoding that a byte-order mark at the start of `bytes` names; empty if there is none.
std::string_view encoding_marked_in(std::string_view bytes);

/// A window that slides over a file, and the number of the line that it starts in.
class Input {
public:
  /// Fills the buffer, or less of it at the end of the file, and returns how many bytes it wrote.
  using Source = std::function<std::size_t(char* buffer, std::size_t size)>;

  /// Formats and headers are recognised from the first window. `file_bytes` is 0 if unknown.
  Input(std::string name, Source source, std::uint64_t file_bytes, std::size_t window = limits::mebibyte);

  /// `bytes` must outlive the Input.
  static Input over(std::string_view bytes, std::string name, std::size_t window = limits::mebibyte);

  /// From here on, shows the file in UTF-8, with no byte-order mark. It is in the encoding of its mark, or
  /// else in `encoding`, or else in UTF-8.
  void treat_as_text(const std::string& encoding);

  /// What has been loaded and not yet skipped. It is valid until `load_more`.
  [[nodiscard]] std::string_view text() const { return {buffer_.data() + begin_, end_ - begin_}; }
  [[nodiscard]] bool reaches_end() const { return reaches_end_; }

  /// Makes `text` longer. False at the end of the file.
  bool load_more();

  /// Loads until `text` has that many bytes. False if the file ends first.
  bool load(std::size_t bytes) {
    while (text().size() < bytes)
      if (!load_more()) return false;
    return true;
  }

  /// Replaces as many bytes of `text`, from `offset` on.
  void overwrite(std::size_t offset, std::string_view bytes) {
    bytes.copy(&buffer_[begin_ + offset], bytes.size());
  }

  void skip(std::size_t bytes, std::size_t lines) {
    begin_ += bytes;
    line_ += lines;
  }

  /// Makes `line` 0, as befits binary data.
  void stop_counting_lines() { line_ = 0; }

  /// Throws if one line or value has that many bytes and they are over the limit.
  void check_length(std::size_t bytes, std::string_view what) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t line() const { return line_; }

  /// 0 if unknown.
  [[nodiscard]] std::uint64_t file_bytes() const { return file_bytes_; }

  /// "file, line N: text", or "file: text" for line 0.
  [[nodiscard]] std::string message(std::size_t line, std::string_view text) const;
  [[noreturn]] void fail_at(std::size_t line, std::string_view cause) const;
  [[noreturn]] void fail(std::string_view cause) const { fail_at(line_, cause); }

private:
  void decode_from(std::size_t start);

  std::string name_;
  Source source_;
  std::size_t window_;
  std::uint64_t file_bytes_;

  std::string buffer_;
  std::size_t begin_ = 0, end_ = 0, line_ = 1;
  bool reaches_end_ = false;

  std::shared_ptr<void> converter_;  // iconv's; null for UTF-8
  std::size_t unit_bytes_ = 1;       // of the least character
  std::string undecoded_;            // the start of a character that the last load cut in two
};

}  // namespace abut::io

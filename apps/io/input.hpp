#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "io/limits.hpp"
#include "io/text.hpp"

namespace abut::io {

/// A window that slides over a file, and the number of the line that it starts in.
class Input {
public:
  /// Fills the buffer, or less of it at the end of the file, and returns how many bytes it wrote.
  using Source = std::function<std::size_t(char* buffer, std::size_t size)>;

  /// Formats and headers are recognised from the first window. `file_bytes` is 0 if unknown.
  Input(std::string name, Source source, std::uint64_t file_bytes, std::size_t window = limits::mebibyte);

  /// `bytes` must outlive the Input.
  static Input over(std::string_view bytes, std::string name, std::size_t window = limits::mebibyte);

  /// From here on, shows UTF-16 and UTF-32 as UTF-8, and no byte-order mark.
  void treat_as_text();

  /// What has been loaded and not yet skipped. It is valid until `load_more`.
  [[nodiscard]] std::string_view text() const { return {buffer_.data() + begin_, end_ - begin_}; }
  [[nodiscard]] bool reaches_end() const { return reaches_end_; }

  /// Makes `text` longer. False at the end of the file.
  bool load_more();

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

  Encoding encoding_{"UTF-8", 1};
  std::string undecoded_;  // the start of a character that the last load cut in two
};

}  // namespace abut::io

// A mesh's lines of text, and its binary numbers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <optional>
#include <string_view>

#include "io/input.hpp"
#include "io/text.hpp"

namespace abut::io {

class Lines {
public:
  explicit Lines(Input& input) : input_(input) {}

  /// Trimmed, and valid until the next call. Input::line is then its number.
  std::optional<std::string_view> next() {
    input_.skip(0, lines_taken_);
    lines_taken_ = 1;
    while (true) {
      std::string_view rest = input_.text();
      const std::string_view line = take_line(rest);
      input_.check_length(line.size(), "the line");
      if (rest.empty() && input_.load_more()) continue;
      if (input_.text().empty()) return std::nullopt;
      input_.skip(input_.text().size() - rest.size(), 0);
      return trim(line);
    }
  }

  /// Passes over those that are empty or the fence around pasted code.
  std::optional<std::string_view> next_with_text() {
    std::optional<std::string_view> line = next();
    while (line && (line->empty() || line->starts_with("```"))) line = next();
    return line;
  }

private:
  Input& input_;
  std::size_t lines_taken_ = 0;
};

/// The next `count` bytes, valid until more is loaded; null if the file ends first.
inline const char* take_bytes(Input& input, std::size_t count) {
  while (input.text().size() < count)
    if (!input.load_more()) return nullptr;
  const char* const bytes = input.text().data();
  input.skip(count, 0);
  return bytes;
}

template <class Number>
Number number_at(const char* bytes, std::endian order) {
  std::array<char, sizeof(Number)> copy{};
  std::copy_n(bytes, copy.size(), copy.begin());
  if (order != std::endian::native) std::ranges::reverse(copy);
  return std::bit_cast<Number>(copy);
}

}  // namespace abut::io

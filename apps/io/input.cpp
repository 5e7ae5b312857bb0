#include "io/input.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "io/read.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

constexpr char32_t replacement_character = 0xFFFD;

bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

/// Whether most bytes at every other place from `first` are zero, as in UTF-16 that is mostly ASCII.
bool zeros_alternate(std::string_view bytes, std::size_t first) {
  const std::size_t units = std::min<std::size_t>(bytes.size() / 2, 1024);
  std::size_t found = 0;
  for (std::size_t i = 0; i < units; ++i) found += bytes[2 * i + first] == 0 && bytes[2 * i + 1 - first] != 0;
  return found > units / 2;
}

}  // namespace

Input::Input(std::string name, Source source, std::uint64_t file_bytes, std::size_t window)
    : name_(std::move(name)),
      source_(std::move(source)),
      window_(window),
      windows_in_file_(std::max(1.0, static_cast<double>(file_bytes) / static_cast<double>(window))) {
  load_more();
  detect_encoding();
  if (unit_bytes_ > 1) decode(0);
  if (text().starts_with(byte_order_mark)) skip(byte_order_mark.size(), 0);
}

Input Input::over(std::string_view bytes, std::string name, std::size_t window) {
  const auto source = [rest = bytes](char* buffer, std::size_t size) mutable {
    const std::size_t copied = rest.copy(buffer, size);
    rest.remove_prefix(copied);
    return copied;
  };
  return {std::move(name), source, bytes.size(), std::min(window, bytes.size() + 1)};
}

bool Input::load_more() {
  if (reaches_end_) return false;
  const std::size_t kept = end_ - begin_;
  std::memmove(buffer_.data(), buffer_.data() + begin_, kept);
  // Doubling keeps the cost of a long line linear, though its reader starts over after each load.
  const std::size_t wanted = std::max(window_, kept);
  if (buffer_.size() < kept + wanted) buffer_.resize(kept + wanted);
  const std::size_t loaded = source_(buffer_.data() + kept, wanted);
  reaches_end_ = loaded < wanted;
  begin_ = 0;
  end_ = kept + loaded;
  if (unit_bytes_ > 1) decode(kept);
  return true;
}

void Input::detect_encoding() {
  using namespace std::string_view_literals;
  const std::string_view bytes = text();
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
    unit_bytes_ = 4;
    big_endian_ = bytes[0] == 0;
  } else if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    unit_bytes_ = 2;
    big_endian_ = bytes[0] == '\xFE';
  } else if (zeros_alternate(bytes, 0) || zeros_alternate(bytes, 1)) {
    unit_bytes_ = 2;
    big_endian_ = zeros_alternate(bytes, 0);
  }
}

/// Turns the buffer from `from` on into UTF-8.
void Input::decode(std::size_t from) {
  undecoded_.append(buffer_, from, end_ - from);
  buffer_.resize(from);
  const std::size_t units = undecoded_.size() / unit_bytes_;
  const auto unit = [&](std::size_t i) {
    char32_t value = 0;
    for (std::size_t k = 0; k < unit_bytes_; ++k) {
      const char byte = undecoded_[i * unit_bytes_ + (big_endian_ ? k : unit_bytes_ - 1 - k)];
      value = value << 8 | static_cast<unsigned char>(byte);
    }
    return value;
  };

  std::size_t i = 0;
  for (; i < units; ++i) {
    char32_t code = unit(i);
    if (is_high_surrogate(code) && i + 1 == units) break;
    if (is_high_surrogate(code) && is_low_surrogate(unit(i + 1)))
      code = 0x10000 + ((code - 0xD800) << 10) + (unit(++i) - 0xDC00);
    const bool malformed = is_high_surrogate(code) || is_low_surrogate(code) || code > 0x10FFFF;
    append_utf8(buffer_, malformed ? replacement_character : code);
  }
  undecoded_.erase(0, i * unit_bytes_);
  if (reaches_end_ && !undecoded_.empty()) append_utf8(buffer_, replacement_character);
  end_ = buffer_.size();
}

void Input::check_length(std::size_t bytes, std::string_view what) const {
  if (bytes > limits::line_bytes)
    fail(fmt::format("{} is longer than the limit of {} MiB", what, limits::line_bytes / limits::mebibyte));
}

std::string Input::message(std::size_t line, std::string_view text) const {
  return line == 0 ? fmt::format("{}: {}", name_, text) : fmt::format("{}, line {}: {}", name_, line, text);
}

void Input::fail_at(std::size_t line, std::string_view cause) const { throw ReadError(message(line, cause)); }

}  // namespace abut::io

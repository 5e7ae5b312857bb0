#include "io/input.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "io/read.hpp"

namespace abut::io {
namespace {

/// Null if iconv lacks the encoding. After a slash come iconv's own options, which may drop characters.
std::shared_ptr<void> open_converter(const std::string& encoding) {
  if (encoding.empty() || contains(encoding, "/")) return nullptr;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return nullptr;
  return {converter, iconv_close};
}

/// Whether a message quotes a byte that is not UTF-8, as `printable` writes it.
bool shows_foreign_byte(std::string_view message) {
  return std::ranges::any_of(std::string_view("89ABCDEF"),
                             [&](char digit) { return contains(message, std::string("\\x") + digit); });
}

}  // namespace

bool is_known_encoding(const std::string& name) { return open_converter(name) != nullptr; }

std::string_view encoding_marked_in(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr auto marks = std::to_array<std::pair<std::string_view, std::string_view>>({
      {byte_order_mark, "UTF-8"},
      {"\xFF\xFE\0\0"sv, "UTF-32LE"},
      {"\0\0\xFE\xFF"sv, "UTF-32BE"},
      {"\xFF\xFE", "UTF-16LE"},
      {"\xFE\xFF", "UTF-16BE"},
  });
  for (const auto& [mark, encoding] : marks)
    if (bytes.starts_with(mark)) return encoding;
  return {};
}

Input::Input(std::string name, Source source, std::uint64_t file_bytes, std::size_t window)
    : name_(std::move(name)), source_(std::move(source)), window_(window), file_bytes_(file_bytes) {
  load_more();
  if (reaches_end_) file_bytes_ = end_;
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
  constexpr std::size_t cached_bytes = 1 << 17;  // later loads are parsed while still in the cache
  const std::size_t wanted = buffer_.empty() ? window_ : std::max(std::min(window_, cached_bytes), kept);
  if (buffer_.size() < kept + wanted) buffer_.resize(kept + wanted);
  const std::size_t loaded = source_(buffer_.data() + kept, wanted);
  reaches_end_ = loaded < wanted;
  begin_ = 0;
  end_ = kept + loaded;
  decode_from(kept);
  return true;
}

void Input::treat_as_text(const std::string& encoding) {
  const std::string_view marked = encoding_marked_in(text());
  const std::string name = marked.empty() ? encoding : std::string(marked);
  if (!name.empty() && name != "UTF-8") {
    converter_ = open_converter(name);
    if (!converter_) fail_at(0, fmt::format("this system cannot read the encoding {}", in_quotes(name)));
    if (is_one_of(name.substr(0, 3), {"utf"}))
      unit_bytes_ = contains(name, "16") ? 2 : contains(name, "32") ? 4 : 1;
    decode_from(begin_);
  }
  if (text().starts_with(byte_order_mark)) skip(byte_order_mark.size(), 0);
}

void Input::decode_from(std::size_t start) {
  constexpr std::size_t longest_character = 4, most_growth = 12;  // the latter is TSCII's, for one byte
  if (!converter_) return;
  undecoded_.append(buffer_, start, end_ - start);
  buffer_.resize(start + most_growth * (undecoded_.size() + 1));
  char *from = undecoded_.data(), *to = buffer_.data() + start;
  std::size_t left = undecoded_.size(), room = buffer_.size() - start;
  auto* const converter = static_cast<iconv_t>(converter_.get());
  // errno would tell a bad character from an unfinished one, but on Windows a DLL may have its own.
  while (iconv(converter, &from, &left, &to, &room) == SIZE_MAX &&
         left >= (reaches_end_ ? unit_bytes_ : longest_character)) {
    from += unit_bytes_;
    left -= unit_bytes_;
    *to++ = undecodable;
    --room;
  }
  if (reaches_end_) iconv(converter, nullptr, nullptr, &to, &room);  // a letter may be waiting for its accent
  undecoded_.erase(0, undecoded_.size() - left);
  end_ = buffer_.size() - room;
  if (reaches_end_ && !trim(undecoded_).empty()) fail_at(0, "the file is cut short, within a character");
}

void Input::check_length(std::size_t bytes, std::string_view what) const {
  if (bytes > limits::line_bytes)
    fail(fmt::format("{} is longer than the limit of {} MiB", what, limits::line_bytes / limits::mebibyte));
}

std::string Input::message(std::size_t line, std::string_view text) const {
  return line == 0 ? fmt::format("{}: {}", name_, text) : fmt::format("{}, line {}: {}", name_, line, text);
}

void Input::fail_at(std::size_t line, std::string_view cause) const {
  const char* const advice =
      !shows_foreign_byte(cause) ? ""
      : converter_               ? "; the file has bytes that are not of its encoding (see --encoding)"
                   : "; if the file is not in UTF-8, name its encoding, as in --encoding windows-1252";
  throw ReadError(message(line, cause) + advice);
}

}  // namespace abut::io

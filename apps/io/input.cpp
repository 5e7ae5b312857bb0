#include "io/input.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <fmt/format.h>

#include "io/read.hpp"

namespace abut::io {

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

void Input::treat_as_text() {
  encoding_ = unicode_form(text());
  // With no byte-order mark, only two Latin characters show UTF-16. They may be at the end of the first line.
  if (const std::size_t end = text().find('\n');
      encoding_.unit_bytes == 1 && end != std::string_view::npos && end >= 2)
    encoding_ = unicode_form(text().substr(end - end % 2 - 2));
  decode_from(begin_);
  if (text().starts_with(byte_order_mark)) skip(byte_order_mark.size(), 0);
}

void Input::decode_from(std::size_t start) {
  if (encoding_.unit_bytes == 1) return;
  std::string_view bytes = undecoded_.append(buffer_, start, end_ - start);
  buffer_.resize(start);
  decode(encoding_, bytes, buffer_);
  undecoded_.erase(0, undecoded_.size() - bytes.size());
  end_ = buffer_.size();
  if (reaches_end_ && !trim(undecoded_).empty()) fail_at(0, "the file is cut short, within a character");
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

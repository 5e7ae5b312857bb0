#include "io/text.hpp"

#include <fmt/format.h>
#include <rapidjson/encodings.h>
#include <rapidjson/memorystream.h>

namespace abut::io {
namespace {

/// The length of the well-formed UTF-8 character that starts `text`, or 0.
std::size_t character_length(std::string_view text) {
  rapidjson::MemoryStream bytes(text.data(), text.size());
  unsigned code = 0;
  return rapidjson::UTF8<>::Decode(bytes, &code) ? bytes.Tell() : 0;
}

}  // namespace

std::string_view trim(std::string_view text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  constexpr char escape = '\x1B';  // begins a colour code, which would make no sense without it
  const auto is_plain = [](char c) { return byte(c) > ' ' && byte(c) < 0x80; };
  while (!text.empty() && !(is_plain(text.front()) && is_plain(text.back()))) {
    if (byte(text.front()) <= ' ' && text.front() != escape)
      text.remove_prefix(1);
    else if (byte(text.back()) <= ' ')
      text.remove_suffix(1);
    else if (text.starts_with(no_break_space))
      text.remove_prefix(no_break_space.size());
    else if (text.ends_with(no_break_space))
      text.remove_suffix(no_break_space.size());
    else if (text.starts_with(byte_order_mark))
      text.remove_prefix(byte_order_mark.size());
    else
      break;
  }
  return text;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line(text.begin(),
                              std::ranges::find_if(text, [](char c) { return is_line_end(c); }));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return byte(c) < 0x80; })) return true;
  while (const std::size_t length = character_length(text)) text.remove_prefix(length);
  return text.empty();
}

std::string printable(std::string_view text, std::size_t most_bytes) {
  std::string result;
  while (!text.empty() && result.size() < most_bytes) {
    const std::size_t length = character_length(text);
    if (length == 0 || byte(text[0]) < ' ' || text[0] == '\x7F')
      result += fmt::format("\\x{:02X}", byte(text[0]));
    else
      result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text.empty() ? result : result + "...";
}

std::string in_quotes(std::string_view text) { return '"' + printable(text, 60) + '"'; }

std::string in_quotes(const std::vector<std::string>& names) {
  constexpr std::size_t most_shown = 30;
  std::string result;
  for (std::size_t i = 0; i < std::min(names.size(), most_shown); ++i)
    result.append(i == 0 ? "" : ", ").append(in_quotes(names[i]));
  return names.size() > most_shown ? result + " and more" : result;
}

std::string counted(std::size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

}  // namespace abut::io

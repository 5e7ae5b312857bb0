#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>

#include "io/text.hpp"

namespace abut::io {

Encoding unicode_form(std::string_view start_of_file) {
  constexpr std::array<Encoding, 5> by_utf_type = {
      {{"UTF-8", 1}, {"UTF-16LE", 2}, {"UTF-16BE", 2}, {"UTF-32LE", 4}, {"UTF-32BE", 4}}};
  rapidjson::MemoryStream bytes(start_of_file.data(), start_of_file.size());
  return by_utf_type[rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream>(bytes).GetType()];
}

void decode(Encoding encoding, std::string_view& bytes, std::string& text) {
  constexpr std::string_view replacement = "\xEF\xBF\xBD";
  const std::size_t start = text.size();
  text.resize(start + replacement.size() * bytes.size());  // no byte grows by more
  iconv_t converter = iconv_open("UTF-8", encoding.name);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw std::system_error(errno, std::generic_category(), std::string("iconv lacks ") + encoding.name);
  char *from = const_cast<char*>(bytes.data()), *to = text.data() + start;
  std::size_t left = bytes.size(), room = text.size() - start;
  // errno would tell a bad character from an unfinished one, but on Windows a DLL may have its own.
  const std::size_t longest_character = encoding.unit_bytes == 1 ? 1 : 4;
  while (iconv(converter, &from, &left, &to, &room) == SIZE_MAX && left >= longest_character) {
    from += encoding.unit_bytes;
    left -= encoding.unit_bytes;
    to += replacement.copy(to, room);
    room -= replacement.size();
  }
  iconv_close(converter);
  text.resize(text.size() - room);
  bytes = {from, left};
}

std::size_t character_length(std::string_view text) {
  rapidjson::MemoryStream bytes(text.data(), text.size());
  unsigned code = 0;
  return rapidjson::UTF8<>::Decode(bytes, &code) ? bytes.Tell() : 0;
}

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return byte(c) < 0x80; })) return true;
  while (const std::size_t length = character_length(text)) text.remove_prefix(length);
  return text.empty();
}

std::string to_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  // Opening iconv for each name would take longer than reading its row.
  static const auto characters = [] {
    std::array<std::string, 256> by_byte;
    for (std::size_t i = 0; i < by_byte.size(); ++i) {
      const auto character = static_cast<char>(i);
      std::string_view bytes(&character, 1);
      // Windows-1252 leaves these five out, but names that differ in them must still differ.
      const bool is_left_out = i == 0x81 || i == 0x8D || i == 0x8F || i == 0x90 || i == 0x9D;
      decode({is_left_out ? "ISO-8859-1" : "CP1252", 1}, bytes, by_byte[i]);
    }
    return by_byte;
  }();
  std::string result;
  for (const char c : text) result += characters[byte(c)];
  return result;
}

}  // namespace abut::io

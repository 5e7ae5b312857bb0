#include "io/json/events.hpp"

#include <array>
#include <cstddef>
#include <string>
#include <utility>

#include <fmt/format.h>

// RapidJSON 1.1.0 adds to a null pointer to find that its stack is empty, which the sanitizer would stop at.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include "io/text.hpp"

namespace abut::io {
namespace {

/// The characters that end a line, or that bear on a string or an exponent.
constexpr std::array<bool, 256> is_watched = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("\r\n\"\\eE")) table[byte(c)] = true;
  return table;
}();

/// Feeds RapidJSON its characters, counting lines, and passes on its events within the limits.
class Parser : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Parser> {
public:
  using Kind = JsonScalar::Kind;
  using Size = rapidjson::SizeType;

  Parser(Input& input, JsonHandler& handler) : input_(input), handler_(handler) {}

  void parse_all() {
    // Numbers come as text, since RapidJSON's own doubles are not always the nearest.
    constexpr unsigned flags = rapidjson::kParseStopWhenDoneFlag | rapidjson::kParseCommentsFlag |
                               rapidjson::kParseNanAndInfFlag | rapidjson::kParseNumbersAsStringsFlag;
    rapidjson::Reader reader;
    while (has_character()) {
      // Besides blanks, these are the separator of a sequence, and padding.
      if (static_cast<unsigned char>(Peek()) <= ' ')
        Take();
      else if (const rapidjson::ParseResult result = reader.Parse<flags>(*this, *this); result.IsError())
        report(result.Code());
    }
  }

  // RapidJSON's stream.
  char Peek() { return has_character() ? *at_ : '\0'; }
  char Take() {
    if (!has_character()) return '\0';
    const char next = *at_++;
    ++token_bytes_;
    if (is_watched[byte(next)]) watch(next);
    return previous_ = next;
  }
  static std::size_t Tell() { return 0; }
  static char* PutBegin() { return nullptr; }  // these three are for parsing in place, and are never called
  static void Put(char /*character*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  // RapidJSON's handler, which it calls by name.
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  bool Null() { return scalar({Kind::null, ""}); }
  bool Bool(bool value) { return scalar({Kind::boolean, value ? "true" : "false"}); }
  bool RawNumber(const char* text, Size size, bool /*copy*/) {
    if (hidden_exponent_.empty()) return scalar({Kind::number, {text, size}});
    const std::string number = std::string(text, size - hidden_exponent_.size()) + hidden_exponent_;
    hidden_exponent_.clear();
    return scalar({Kind::number, number});
  }
  bool String(const char* text, Size size, bool /*copy*/) {
    if (!has_lone_surrogate_) return scalar({Kind::string, {text, size}});
    return scalar({Kind::string, std::string(text, size) + undecodable});
  }
  bool StartObject() { return open(true); }
  bool StartArray() { return open(false); }
  bool EndObject(Size /*members*/) { return close(); }
  bool EndArray(Size /*elements*/) { return close(); }
  bool Key(const char* text, Size size, bool /*copy*/) {
    handler_.key({text, size});
    return end_token();
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

private:
  // JSON's grammar allows half of a surrogate pair, and a number beyond any double. RapidJSON stops at both,
  // though they matter only in a value that is used. So they are hidden from it, just before it gets to them.

  [[gnu::noinline]] void watch(char taken) {
    if (is_line_end(taken)) return input_.skip(0, taken == '\r' || previous_ != '\r');
    if (token_bytes_ == escaped_byte_) return;
    if (taken == '"') {
      in_string_ = !in_string_;
    } else if (taken == '\\') {
      escaped_byte_ = token_bytes_ + 1;
      hide_lone_surrogate();
    } else if (!in_string_ && is_digit(previous_)) {
      hide_large_exponent();
    }
  }

  void hide_lone_surrogate() {
    constexpr std::size_t escape_bytes = 6;  // as in \ud83d, whose backslash has been taken
    load(2 * escape_bytes);
    const auto is_half = [&](std::size_t at, std::string_view digits) {
      const std::string_view text = input_.text().substr(std::min(at, input_.text().size()));
      return text.size() >= escape_bytes && text[0] == 'u' && to_lower(text[1]) == 'd' &&
             digits.find(to_lower(text[2])) != std::string_view::npos;
    };
    const bool is_high = is_half(0, "89ab"), is_low = is_half(0, "cdef");
    const bool ends_pair = std::exchange(
        awaits_low_, is_high && is_half(escape_bytes, "cdef") && input_.text()[escape_bytes - 1] == '\\');
    if (!(is_high && !awaits_low_) && !(is_low && !ends_pair)) return;
    input_.overwrite(0, "ufffd");
    has_lone_surrogate_ = true;
  }

  void hide_large_exponent() {
    constexpr std::size_t longest_exponent = 32, digits_of_any_double = 2;
    load(longest_exponent);
    const std::size_t sign = input_.text().starts_with('+');
    const std::string_view rest = input_.text().substr(sign, longest_exponent);
    const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
    if (digits.size() <= digits_of_any_double || digits.size() == rest.size()) return;
    hidden_exponent_ = digits;
    input_.overwrite(sign, std::string(digits.size(), '0'));
  }

  bool has_character() { return at_ != end_ || load(1); }

  /// Brings the input up to `at_`, and has it hold that many bytes from there on. False if the file ends
  /// first.
  [[gnu::noinline]] bool load(std::size_t bytes) {
    input_.skip(static_cast<std::size_t>(at_ - input_.text().data()), 0);
    input_.check_length(token_bytes_, "a JSON value");
    const bool has_them = input_.load(bytes);
    at_ = input_.text().data();
    end_ = at_ + input_.text().size();
    return has_them;
  }

  void report(rapidjson::ParseErrorCode code) {
    if (code == rapidjson::kParseErrorNumberTooBig)
      input_.fail("bad JSON: number overflow, beyond the limit of 1e308");
    if (!has_character() && code == rapidjson::kParseErrorDocumentEmpty) return;  // a last comment
    if (!has_character()) input_.fail("bad JSON: unexpected end of input");
    std::string cause = rapidjson::GetParseError_En(code);
    cause.front() = to_lower(cause.front());
    cause.pop_back();
    std::string_view rest(at_, end_);
    input_.fail(fmt::format("bad JSON: {}, at {}", cause, in_quotes(take_line(rest))));
  }

  bool end_token() {
    token_bytes_ = escaped_byte_ = 0;
    in_string_ = has_lone_surrogate_ = false;
    return true;
  }

  bool scalar(const JsonScalar& value) {
    handler_.scalar(value);
    return end_token();
  }

  bool open(bool is_object) {
    if (++depth_ > limits::nesting)
      input_.fail(fmt::format("the nesting is deeper than the limit of {} levels", limits::nesting));
    handler_.open(is_object);
    return end_token();
  }

  bool close() {
    --depth_;
    handler_.close();
    return end_token();
  }

  Input& input_;
  JsonHandler& handler_;
  const char *at_ = input_.text().data(),
             *end_ = at_ + input_.text().size();  // ahead of the input until `load`
  std::size_t depth_ = 0, token_bytes_ = 0;
  std::size_t escaped_byte_ = 0;  // the count of `token_bytes_` at the character after a backslash
  char previous_ = 0;
  bool in_string_ = false, awaits_low_ = false, has_lone_surrogate_ = false;
  std::string hidden_exponent_;
};

}  // namespace

void parse_json(Input& input, JsonHandler& handler) { Parser(input, handler).parse_all(); }

}  // namespace abut::io

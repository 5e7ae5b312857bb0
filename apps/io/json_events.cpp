#include "io/json_events.hpp"

#include <array>
#include <charconv>
#include <cstddef>
#include <iterator>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/text.hpp"

namespace abut::io {
namespace {

using Json = nlohmann::json;
using Kind = JsonScalar::Kind;

/// Feeds the parser its characters, counting lines, and passes on its events within the limits.
class Parser {
public:
  Parser(Input& input, JsonHandler& handler) : input_(input), handler_(handler) {}

  void parse_all() {
    constexpr char record_separator = '\x1E';
    while (has_character()) {
      const char next = input_.text().front();
      if (is_blank(next) || is_line_end(next) || next == record_separator) {
        advance();
        continue;
      }
      Json::sax_parse(Iterator{this}, Iterator{}, this, Json::input_format_t::json, /*strict=*/false,
                      /*ignore_comments=*/true);
    }
  }

  // nlohmann's SAX interface.
  bool null() { return scalar({Kind::null, ""}); }
  bool boolean(bool value) { return scalar({Kind::boolean, value ? "true" : "false"}); }
  bool number_integer(Json::number_integer_t value) { return integer(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return integer(value); }
  bool number_float(double value, const std::string& text) { return scalar({Kind::number, text, value}); }
  bool string(const std::string& text) { return scalar({Kind::string, text}); }
  static bool binary(const Json::binary_t& /*only in binary formats*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(true); }
  bool start_array(std::size_t /*size*/) { return open(false); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  bool key(const std::string& name) {
    handler_.key(name);
    return end_token();
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) {
    // Its message begins with a code, and a position within this one document.
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find(']') + 2);
    input_.fail("bad JSON: " + printable(cause, 160));
  }

private:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    Parser* parser = nullptr;

    char operator*() const { return parser->input_.text().front(); }
    Iterator& operator++() {
      parser->advance();
      return *this;
    }
    bool operator==(const Iterator& /*end*/) const { return !parser->has_character(); }
  };

  bool has_character() {
    while (input_.text().empty()) {
      input_.check_length(token_bytes_, "a JSON value");
      if (!input_.load_more()) return false;
    }
    return true;
  }

  /// A line end is counted one character late, since the parser reads one past each number.
  void advance() {
    const char next = input_.text().front();
    input_.skip(1, previous_ == '\n' || (previous_ == '\r' && next != '\n'));
    previous_ = next;
    ++token_bytes_;
  }

  bool end_token() {
    token_bytes_ = 0;
    return true;
  }

  template <class Integer>
  bool integer(Integer value) {
    std::array<char, 24> digits{};
    char* const end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    return scalar({Kind::number, {digits.data(), end}, static_cast<double>(value)});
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
  std::size_t depth_ = 0, token_bytes_ = 0;
  char previous_ = 0;
};

}  // namespace

void parse_json(Input& input, JsonHandler& handler) { Parser(input, handler).parse_all(); }

}  // namespace abut::io

// JSON as a stream of events, so that no document is ever held in memory.
#pragma once

#include <string_view>

#include "io/input.hpp"

namespace abut::io {

struct JsonScalar {
  enum class Kind { null, boolean, number, string };

  Kind kind;
  std::string_view text;  ///< as written, but a string is unescaped and null is empty

  /// Whether it stands for no value, as null does, and the NaN that GDAL and Python write.
  [[nodiscard]] bool is_missing() const {
    return kind == Kind::null || (kind == Kind::number && text == "NaN");
  }
};

/// While one of these runs, Input::line is the line of its token.
class JsonHandler {
public:
  virtual ~JsonHandler() = default;

  virtual void open(bool is_object) = 0;
  virtual void close() = 0;
  virtual void key(std::string_view name) = 0;
  virtual void scalar(const JsonScalar& value) = 0;
};

/// Reads every document in `input`: one, one a line, or a JSON text sequence.
void parse_json(Input& input, JsonHandler& handler);

}  // namespace abut::io

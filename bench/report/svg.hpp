#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace abut::bench {

/// A drawing on a card of its own, light or dark as the reader's system is, and so legible on any page.
/// Each series has its own colour and its own shape of marker.
class Svg {
public:
  static constexpr double width = 720;

  struct At {
    double x, y;
  };

  /// `classes` are any of: title, dim, middle, end. The text is centred on `at.y`.
  void text(At at, std::string_view content, std::string_view classes = "");
  void rule(At from, At to, bool strong = false);
  void line(At from, At to, std::size_t series);
  void bar(At corner, double length, double thickness, std::size_t series);
  void marker(At at, std::size_t series);

  /// About how wide `text` draws it.
  static double width_of(std::string_view content) { return 7.2 * static_cast<double>(content.size()); }

  [[nodiscard]] std::string finish(std::string_view title, double height) const;

private:
  std::string body_;
};

}  // namespace abut::bench

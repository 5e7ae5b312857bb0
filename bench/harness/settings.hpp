#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace abut::bench {

/// What the command line asked for.
struct Settings {
  std::vector<std::string> suites;
  std::vector<std::string> filters;
  std::filesystem::path output;
  std::size_t frames = 0;  ///< 0 chooses by the size of the case.
  bool quick = false;
  bool yardstick = true;
  bool peers = true;

  [[nodiscard]] bool wants_suite(std::string_view name) const {
    return std::ranges::find(suites, name) != suites.end();
  }

  [[nodiscard]] bool wants_case(std::string_view name) const {
    return filters.empty() || std::ranges::any_of(filters, [&](const std::string& filter) {
             return name.find(filter) != std::string_view::npos;
           });
  }

  /// How many boxes a case that calls for `n` really gets.
  [[nodiscard]] std::size_t size(std::size_t n) const { return quick && n > 1000 ? n / 200 : n; }

  /// How many frames a case that calls for `usual` really gets.
  [[nodiscard]] std::size_t frames_or(std::size_t usual) const {
    if (frames != 0) return frames;
    return quick ? 2 : usual;
  }

  /// At least 20, and for small cases enough that one interruption does not show in the mean.
  [[nodiscard]] std::size_t frames_for(std::size_t n) const {
    return frames_or(std::max<std::size_t>(20, 500'000 / std::max<std::size_t>(n, 1)));
  }
};

}  // namespace abut::bench

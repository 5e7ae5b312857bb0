// Reads text as if it were a file.
#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <gtest/gtest.h>

#include "io/read.hpp"

namespace abut {

template <std::size_t D, class T>
void PrintTo(const Box<D, T>& box, std::ostream* out) {
  *out << ::testing::PrintToString(box.min) << " to " << ::testing::PrintToString(box.max);
}

namespace io {

using Boxes2 = std::vector<Box<2, double>>;
using Boxes3 = std::vector<Box<3, double>>;
using Circles = std::vector<Sphere<2, double>>;
using Spheres = std::vector<Sphere<3, double>>;
using Strings = std::vector<std::string>;

inline Dataset read(std::string_view text, const ReadOptions& options = {}) {
  return read_bytes(text, "in", options);
}

template <class List>
List read_as(std::string_view text, const ReadOptions& options = {}) {
  return std::get<List>(read(text, options).shapes);
}

inline Strings names_in(const Dataset& dataset) {
  Strings names(dataset.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = dataset.name(i);
  return names;
}

inline ::testing::AssertionResult has_text(const std::string& whole, std::string_view part) {
  if (whole.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << '"' << whole << "\" lacks \"" << part << '"';
}

inline ::testing::AssertionResult fails(std::string_view text, std::string_view message,
                                        const ReadOptions& options = {}) {
  try {
    return ::testing::AssertionFailure() << "read " << read(text, options).size() << " shapes";
  } catch (const ReadError& error) {
    return has_text(error.what(), message);
  }
}

inline ::testing::AssertionResult notes(std::string_view text, std::string_view note,
                                        const ReadOptions& options = {}) {
  std::string all;
  for (const std::string& line : read(text, options).notes) all += line + '\n';
  return has_text(all, note);
}

}  // namespace io
}  // namespace abut

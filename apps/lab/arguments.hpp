#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <variant>

#include "io/read.hpp"
#include "lab/model/geometry.hpp"
#include "lab/model/lessons.hpp"

namespace abut::lab {

struct Arguments {
  std::string file;
  io::ReadOptions read_options;
  Axis axis = Axis::z;
  std::string scene;
  std::optional<std::size_t> count;
  std::optional<Algorithm> method;
  std::optional<std::size_t> step;
  textbook::Bugs bugs;
  double speed = 1;
  bool constant_density = false;
  bool paused = false;
  std::array<unsigned, 2> size{};
  std::string screenshot;
};

/// The arguments; or, once it has printed the help or an error, the status to exit with.
std::variant<Arguments, int> parse_arguments(int argc, char** argv, Arguments defaults);

}  // namespace abut::lab

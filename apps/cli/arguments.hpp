#pragma once

#include <string>
#include <variant>

#include "cli/commands.hpp"

namespace abut::cli {

/// The answer to --help or --version.
struct PrintCommand {
  std::string text;
};

using Command = std::variant<PrintCommand, PairsCommand, CompareCommand, GenerateCommand>;

/// Throws UsageError.
Command parse_arguments(int argc, const char* const* argv);

}  // namespace abut::cli

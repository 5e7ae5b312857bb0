// Names of files are UTF-8 everywhere in the programs. This is where they meet the system's own.
#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace abut::io {

/// What `main` was given, without the program's name. On Windows, `argv` has lost any character that the
/// system's code page lacks.
std::vector<std::string> program_arguments(int argc, const char* const* argv);

std::filesystem::path path_named(std::string_view name);
std::string name_of(const std::filesystem::path& path);

/// As std::fopen.
std::FILE* open_file(const std::filesystem::path& path, const char* mode);

/// Standard input, with no translation of line ends.
std::FILE* binary_standard_input();

}  // namespace abut::io

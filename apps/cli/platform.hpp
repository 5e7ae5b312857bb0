// The little that standard C++ does not cover.
#pragma once

#include <cstdio>
#include <filesystem>
#include <system_error>

namespace abut::cli {

/// Makes a closed pipe and a file-size limit into failed writes, which would otherwise kill the process.
/// Output goes out as it is written: in UTF-8, with no translation of line ends.
void prepare_process();

bool is_terminal(std::FILE* stream);

/// Whether the path stands for something other than a file in a folder, though its status may not say so:
/// an open descriptor such as /dev/fd/3, or a device of Windows such as NUL.
bool is_special(const std::filesystem::path& path);

/// Opens a file for writing that must not exist yet. Null, with `errno` set, on failure.
std::FILE* create_new(const std::filesystem::path& path);

/// Why a write to `stream` has just failed. It is `broken_pipe` if the reader has gone.
std::error_code write_error(std::FILE* stream);

/// Names the one file to delete if the process is interrupted or exits early. An empty path names none.
void remove_on_interrupt(const std::filesystem::path& path);

}  // namespace abut::cli

// The little that standard C++ does not cover.
#pragma once

#include <cstdio>
#include <string>

namespace abut::cli {

/// Makes a closed pipe and a file-size limit into failed writes, which would otherwise kill the process.
void prepare_process();

bool is_terminal(std::FILE* stream);

/// Names the one file to delete if the process is interrupted or exits early. "" names none.
void remove_on_interrupt(const std::string& path);

}  // namespace abut::cli

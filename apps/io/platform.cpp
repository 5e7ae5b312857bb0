#include "io/platform.hpp"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
// This one needs windows.h first.
#include <shellapi.h>

#include <new>
#endif

namespace abut::io {

#ifdef _WIN32

std::vector<std::string> program_arguments(int /*argc*/, const char* const* /*argv*/) {
  int count = 0;
  wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
  if (!wide) throw std::bad_alloc();
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(name_of(wide[i]));
  LocalFree(wide);
  return arguments;
}

std::filesystem::path path_named(std::string_view name) { return std::u8string(name.begin(), name.end()); }

std::string name_of(const std::filesystem::path& path) {
  const std::u8string name = path.u8string();
  return {name.begin(), name.end()};
}

std::FILE* open_file(const std::filesystem::path& path, const char* mode) {
  return _wfopen(path.c_str(), path_named(mode).c_str());
}

std::FILE* binary_standard_input() {
  _setmode(_fileno(stdin), _O_BINARY);
  return stdin;
}

#else

std::vector<std::string> program_arguments(int argc, const char* const* argv) {
  return {argv + (argc > 0), argv + argc};
}

std::filesystem::path path_named(std::string_view name) { return name; }
std::string name_of(const std::filesystem::path& path) { return path.native(); }
std::FILE* open_file(const std::filesystem::path& path, const char* mode) {
  return std::fopen(path.c_str(), mode);
}
std::FILE* binary_standard_input() { return stdin; }

#endif

}  // namespace abut::io

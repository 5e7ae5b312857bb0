#include "cli/platform.hpp"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <string>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace abut::cli {
namespace {

std::atomic<const std::filesystem::path::value_type*> doomed_path = nullptr;

/// Undoes what would outlive the process. A signal handler may call it.
void clean_up();

extern "C" void clean_up_and_die(int signal) {
  clean_up();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void clean_up_on(int signal) {
  if (std::signal(signal, clean_up_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
}

}  // namespace

void remove_on_interrupt(const std::filesystem::path& path) {
  static auto* const storage = new std::filesystem::path;  // never freed, since it is read during exit
  doomed_path = nullptr;
  if (path.empty()) return;
  *storage = path;
  doomed_path = storage->c_str();
}

#ifdef _WIN32

namespace {

UINT former_code_page = 0;  // the console is shared with the shell

HANDLE handle_of(std::FILE* stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))); }

void clean_up() {
  if (const wchar_t* const path = doomed_path.load()) DeleteFileW(path);
  if (former_code_page != 0) SetConsoleOutputCP(former_code_page);
}

}  // namespace

void prepare_process() {
  for (std::FILE* const stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  former_code_page = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  DWORD mode = 0;
  if (GetConsoleMode(handle_of(stderr), &mode))  // for the code that erases the line of progress
    SetConsoleMode(handle_of(stderr), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  for (const int signal : {SIGINT, SIGTERM, SIGBREAK}) clean_up_on(signal);
  std::atexit(clean_up);
}

// _isatty would count NUL too.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) != 0;
}

bool is_special(const std::filesystem::path& path) {
  std::wstring full(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  GetFullPathNameW(path.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr);
  return full.starts_with(LR"(\\.\)");
}

// Only a file that is shared for deletion can be deleted while it is open, as it is at an interrupt.
std::FILE* create_new(const std::filesystem::path& path) {
  const HANDLE file = CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_DELETE, nullptr,
                                  CREATE_NEW, FILE_ATTRIBUTE_NORMAL, nullptr);
  if (file != INVALID_HANDLE_VALUE)
    return _fdopen(_open_osfhandle(reinterpret_cast<std::intptr_t>(file), _O_WRONLY), "wb");
  const DWORD cause = GetLastError();
  errno = cause == ERROR_PATH_NOT_FOUND ? ENOENT : cause == ERROR_DISK_FULL ? ENOSPC : EACCES;
  return nullptr;
}

// The C library reports a closed pipe as an invalid argument.
std::error_code write_error(std::FILE* stream) {
  const int cause = errno;
  return {GetFileType(handle_of(stream)) == FILE_TYPE_PIPE ? EPIPE : cause, std::generic_category()};
}

#else

namespace {

void clean_up() {
  if (const char* const path = doomed_path.load()) unlink(path);
}

}  // namespace

void prepare_process() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGHUP, SIGQUIT, SIGXCPU, SIGINT, SIGTERM}) clean_up_on(signal);
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool is_special(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::string folder = std::filesystem::weakly_canonical(path.parent_path(), ignored).string();
  return folder == "/dev/fd" || folder.starts_with("/proc/");
}

std::FILE* create_new(const std::filesystem::path& path) { return std::fopen(path.c_str(), "wbx"); }

std::error_code write_error(std::FILE* /*stream*/) { return {errno, std::generic_category()}; }

#endif

}  // namespace abut::cli

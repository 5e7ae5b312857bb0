#include "cli/platform.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#else
#include <unistd.h>
#endif

namespace abut::cli {
namespace {

std::atomic<const char*> doomed_path = nullptr;

void remove_doomed_file() {
  if (const char* const path = doomed_path.load()) unlink(path);
}

extern "C" void remove_and_die(int signal) {
  remove_doomed_file();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void clean_up_on(int signal) {
  if (std::signal(signal, remove_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
}

}  // namespace

void prepare_process() {
#ifdef _WIN32
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
#else
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGHUP, SIGQUIT, SIGXCPU}) clean_up_on(signal);
#endif
  for (const int signal : {SIGINT, SIGTERM}) clean_up_on(signal);
  std::atexit(remove_doomed_file);  // OpenMP calls exit if it cannot start a thread
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void remove_on_interrupt(const std::string& path) {
  static auto* const storage = new std::string;  // never freed, since it is read during exit
  doomed_path = nullptr;
  if (path.empty()) return;
  *storage = path;
  doomed_path = storage->c_str();
}

}  // namespace abut::cli

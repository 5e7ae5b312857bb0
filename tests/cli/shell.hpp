// Runs the real program, as a user would, in a folder of its own. A command that keeps to double quotes, <, >
// and | suits both sh and cmd.exe.
#pragma once

#ifndef _WIN32
#include <sys/wait.h>
#endif

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include "io/platform.hpp"

namespace abut::testing {

/// The pairs of boxes.csv, which every test's folder holds.
inline constexpr const char* expected_pairs = "a,b\nA,B\nB,C\n";

inline std::string identical_points(int count) {
  std::string text = "x,y\n";
  for (int i = 0; i < count; ++i) text += "1,1\n";
  return text;
}

class Shell : public ::testing::Test {
protected:
  struct Result {
    int status;
    std::string out, err;
  };

  void SetUp() override {
    std::random_device random;
    do {
      root_ = std::filesystem::temp_directory_path() / ("abut-test-" + std::to_string(random()));
    } while (!std::filesystem::create_directory(root_));
    std::filesystem::create_directory(path(""));
    write("boxes.csv", "id,xmin,ymin,xmax,ymax\nA,0,0,2,2\nB,1,1,3,3\nC,3,3,4,4\nD,5,3,6,4\n");
  }

  void TearDown() override { std::filesystem::remove_all(root_); }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const {
    return root_ / "work" / io::path_named(name);
  }
  void write(const std::string& name, std::string_view text) const {
    std::ofstream(path(name), std::ios::binary) << text;
  }

  /// Under wine, MinGW's std::filesystem::copy of a folder copies nothing.
  void copy_files_of(const std::filesystem::path& folder) const {
    for (const auto& entry : std::filesystem::directory_iterator(folder))
      std::ofstream(path("") / entry.path().filename(), std::ios::binary)
          << std::ifstream(entry.path(), std::ios::binary).rdbuf();
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path(name), std::ios::binary).rdbuf();
    return text.str();
  }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path("")))
      names.insert(io::name_of(entry.path().filename()));
    return names;
  }

#ifdef _WIN32
  [[nodiscard]] Result run(const std::string& command) const {
    const std::wstring programs = std::filesystem::absolute(ABUT_PROGRAM_DIR).make_preferred();
    const std::wstring search_path = _wgetenv(L"PATH");
    const std::filesystem::path folder = std::filesystem::current_path();
    _wputenv_s(L"PATH", (programs + L';' + search_path).c_str());
    std::filesystem::current_path(path(""));
    const int status = _wsystem(io::path_named(command + R"( >..\out 2>..\err)").c_str());
    std::filesystem::current_path(folder);
    _wputenv_s(L"PATH", search_path.c_str());
    EXPECT_NE(status, -1) << "cmd.exe did not start";
    return {status, take("../out"), take("../err")};
  }
#else
  /// `command`, to run in the folder with `abut` on the path.
  [[nodiscard]] std::string in_folder(const std::string& command) const {
    return "cd '" + path("").string() + "'; PATH='" ABUT_PROGRAM_DIR "':$PATH; " + command;
  }

  [[nodiscard]] Result run(const std::string& command) const {
    const int status = std::system(in_folder("{ " + command + "; } </dev/null >../out 2>../err").c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, take("../out"), take("../err")};
  }
#endif

  /// What a command that must succeed prints.
  [[nodiscard]] std::string out(const std::string& command) const {
    const Result result = run(command);
    EXPECT_EQ(result.status, 0) << command << '\n' << result.err;
    return result.out;
  }

  /// The lines under the header that `abut pairs --sorted` prints.
  [[nodiscard]] std::string pairs(const std::string& arguments) const {
    const std::string csv = out("abut pairs --sorted " + arguments);
    return csv.substr(csv.find('\n') + 1);
  }

  [[nodiscard]] std::string notes(const std::string& arguments) const {
    return run("abut pairs " + arguments).err;
  }

  /// Whether `abut pairs` stops at the data, with that message.
  [[nodiscard]] ::testing::AssertionResult refuses(const std::string& arguments,
                                                   std::string_view message) const {
    return fails("abut pairs " + arguments, 1, message);
  }

  /// Whether it exits with that status and message, having printed no results.
  [[nodiscard]] ::testing::AssertionResult fails(const std::string& command, int status,
                                                 std::string_view message) const {
    const Result result = run(command);
    if (result.status == status && result.out.empty() && result.err.find(message) != std::string::npos)
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "status " << result.status << '\n' << result.out << result.err;
  }

private:
  /// Reads and removes a file, so that a command that never ran is not judged by the last one's output.
  [[nodiscard]] std::string take(const std::string& name) const {
    std::string text = read(name);
    std::filesystem::remove(path(name));
    return text;
  }

  std::filesystem::path root_;
};

inline ::testing::AssertionResult has_text(const std::string& whole, std::string_view part) {
  if (whole.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << whole << "\nlacks \"" << part << '"';
}

}  // namespace abut::testing

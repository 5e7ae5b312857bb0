// Runs the real program, as a user would, in a folder of its own.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

namespace abut::testing {

class Shell : public ::testing::Test {
protected:
  struct Result {
    int status;
    std::string out, err;
  };

  void SetUp() override {
    std::string pattern = (std::filesystem::temp_directory_path() / "abut-test-XXXXXX").string();
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    root_ = pattern;
    std::filesystem::create_directory(path(""));
    write("boxes.csv", "id,xmin,ymin,xmax,ymax\nA,0,0,2,2\nB,1,1,3,3\nC,3,3,4,4\nD,5,3,6,4\n");
  }

  void TearDown() override { std::filesystem::remove_all(root_); }

  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return root_ / "work" / name; }
  void write(const std::string& name, std::string_view text) const { std::ofstream(path(name)) << text; }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream text;
    text << std::ifstream(path(name)).rdbuf();
    return text.str();
  }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(path("")))
      names.insert(entry.path().filename());
    return names;
  }

  /// `command`, to run in the folder with `abut` on the path.
  [[nodiscard]] std::string in_folder(const std::string& command) const {
    return "cd '" + path("").string() + "'; PATH='" ABUT_PROGRAM_DIR "':$PATH; " + command;
  }

  [[nodiscard]] Result run(const std::string& command) const {
    const int status = std::system(in_folder("{ " + command + "; } </dev/null >../out 2>../err").c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("../out"), read("../err")};
  }

  /// What a command that must succeed prints.
  [[nodiscard]] std::string out(const std::string& command) const {
    const Result result = run(command);
    EXPECT_EQ(result.status, 0) << command << '\n' << result.err;
    return result.out;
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
  std::filesystem::path root_;
};

inline ::testing::AssertionResult has_text(const std::string& whole, std::string_view part) {
  if (whole.find(part) != std::string::npos) return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << whole << "\nlacks \"" << part << '"';
}

}  // namespace abut::testing

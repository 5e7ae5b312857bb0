#include "harness/machine.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>

#include <fstream>
#include <thread>

#include <abut/version.h>

namespace abut::bench {
namespace {

std::string processor() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (const std::size_t colon = line.find(": ");
        line.starts_with("model name") && colon != std::string::npos)
      return line.substr(colon + 2);
  return "an unnamed processor";
}

}  // namespace

std::string instruction_set_name(std::int64_t highway_target) {
  return highway_target == HWY_AVX3 ? "AVX-512" : hwy::TargetName(highway_target);
}

std::string describe_machine() {
  return fmt::format("abut {}, built by {}, on {} ({} threads, {}).", ABUT_VERSION, ABUT_BUILD, processor(),
                     std::thread::hardware_concurrency(),
                     instruction_set_name(hwy::SupportedAndGeneratedTargets().front()));
}

}  // namespace abut::bench

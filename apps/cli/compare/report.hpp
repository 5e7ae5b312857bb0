// The results of `abut compare`, for people and for programs.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cli/compare/measure.hpp"
#include "cli/compare/workload.hpp"

namespace abut::cli {

std::string format_table(const Workload& workload, std::span<const Measurement> measurements);
std::string format_csv(const Workload& workload, std::span<const Measurement> measurements);

/// A sentence for each method that was skipped, or that ran fewer than `frames` frames.
std::vector<std::string> explain_gaps(std::span<const Measurement> measurements, std::size_t frames,
                                      double time_limit);

}  // namespace abut::cli

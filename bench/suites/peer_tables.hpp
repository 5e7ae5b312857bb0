// abut beside the peers that ran with it.
#pragma once

#include <vector>

#include "report/report.hpp"
#include "suites/heat.hpp"

namespace abut::bench {

/// Find and step on the reference cases, and their summary.
void report_peers(const std::vector<Heat>& heats, Report& report);

/// Find on real files.
void report_files(const std::vector<Heat>& heats, Report& report);

}  // namespace abut::bench

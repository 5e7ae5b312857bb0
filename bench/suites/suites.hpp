#pragma once

#include "harness/settings.hpp"
#include "report/report.hpp"

namespace abut::bench {

/// `find`, `step` and `peers`, whichever are wanted. They share one race a case, and so one yardstick.
void run_reference_cases(const Settings& settings, Report& report);

void run_awkward(const Settings& settings, Report& report);

}  // namespace abut::bench

#include "c_api/options.hpp"

#include <cstddef>
#include <string>

#include "c_api/boundary.hpp"

namespace abut::c_api {
namespace {

static_assert(ABUT_METHOD_BVH + 1 == all_methods.size(), "abut.h must list every Method, in order");

class Jobs final : public Executor {
public:
  explicit Jobs(const abut_jobs& jobs) : jobs_(jobs) {}

  [[nodiscard]] unsigned workers() const override { return jobs_.workers; }

  void run(std::size_t count, void (*task)(void*, std::size_t) noexcept, void* context) override {
    jobs_.run(jobs_.context, count, task, context);
  }

private:
  abut_jobs jobs_;
};

}  // namespace

Options options_from(const abut_options* given) {
  if (!given) return {};
  if (!given->touching && !given->complete) reject_unset("options", "touching", "drops the pairs that touch");
  return {.method = static_cast<Method>(given->method),
          .touching = given->touching,
          .margin = given->margin,
          .sorted = given->sorted,
          .cell_size = given->cell_size,
          .threads = given->threads};
}

OwnedOptions::OwnedOptions(const abut_options* given) : options(options_from(given)) {
  if (!given) return;
  if (given->jobs.run) {
    executor = std::make_shared<Jobs>(given->jobs);
    options.executor = executor.get();
  } else if (given->threads == 0 && !given->complete) {
    reject_unset("options", "threads", "takes every core");
  }
}

bool is_2d(int dimensions) {
  if (dimensions != 2 && dimensions != 3)
    reject_argument("dimensions (" + std::to_string(dimensions) + ") must be 2 or 3");
  return dimensions == 2;
}

}  // namespace abut::c_api

abut_options abut_default_options(void) {
  constexpr abut::Options defaults;
  return {.method = static_cast<abut_method>(defaults.method),
          .touching = defaults.touching,
          .sorted = defaults.sorted,
          .margin = defaults.margin,
          .cell_size = defaults.cell_size,
          .threads = defaults.threads,
          .jobs = abut_default_jobs(),
          .complete = true};
}

abut_jobs abut_default_jobs(void) { return {}; }

abut_periodic_cell abut_default_periodic_cell(void) {
  return {.vectors = {}, .periodic = {true, true, true}};
}

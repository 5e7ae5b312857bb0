#include "finder/suite.hpp"

#include <algorithm>

namespace abut::testing {

void for_each_method(Options options, const std::function<void(Options)>& test) {
  for (const Method method : all_methods) {
    SCOPED_TRACE(name(method));
    options.method = method;
    test(options);
  }
}

Pairs copy_of(std::span<const Pair> pairs) { return {pairs.begin(), pairs.end()}; }

Pairs sorted(std::span<const Pair> pairs) {
  // A counting sort on `b` and then on `a`: std::sort would take most of the suite's time.
  Pairs result = copy_of(pairs), scratch(pairs.size());
  for (const auto index : {&Pair::b, &Pair::a}) {
    std::vector<std::size_t> starts;
    for (const Pair pair : result) {
      starts.resize(std::max(starts.size(), std::size_t{pair.*index} + 2));
      ++starts[pair.*index + 1];
    }
    for (std::size_t i = 1; i < starts.size(); ++i) starts[i] += starts[i - 1];
    for (const Pair pair : result) scratch[starts[pair.*index]++] = pair;
    result.swap(scratch);
  }
  return result;
}

std::function<bool(std::span<const Pair>)> append_to(Pairs& pairs) {
  return [&pairs](std::span<const Pair> batch) {
    pairs.insert(pairs.end(), batch.begin(), batch.end());
    return true;
  };
}

void expect_same_order(std::span<const Pair> found, std::span<const Pair> wanted) {
  const auto [in_found, in_wanted] = std::mismatch(found.begin(), found.end(), wanted.begin(), wanted.end());
  if (in_found == found.end() && in_wanted == wanted.end()) return;
  ADD_FAILURE() << "found " << found.size() << " pairs and wanted " << wanted.size() << "; at position "
                << in_found - found.begin() << " found "
                << (in_found == found.end() ? "nothing" : ::testing::PrintToString(*in_found))
                << " and wanted "
                << (in_wanted == wanted.end() ? "nothing" : ::testing::PrintToString(*in_wanted));
}

void expect_same_pairs(std::span<const Pair> found, std::span<const Pair> wanted) {
  expect_same_order(sorted(found), wanted);
}

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace abut::testing

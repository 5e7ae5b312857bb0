// The library's templates are compiled for two and three dimensions, in float and in double.
#pragma once

/// Expands `MACRO(D, T)` for each of the four.
#define ABUT_FOR_EACH_SPACE(MACRO) MACRO(2, float) MACRO(3, float) MACRO(2, double) MACRO(3, double)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of templates

#define ABUT_INSTANTIATE_CLASS(CLASS) \
  template class CLASS<2, float>;     \
  template class CLASS<3, float>;     \
  template class CLASS<2, double>;    \
  template class CLASS<3, double>

/// For a function that is not overloaded. One that is spells out its signature to ABUT_FOR_EACH_SPACE.
#define ABUT_INSTANTIATE_FUNCTION(FUNCTION)                   \
  template decltype(FUNCTION<2, float>) FUNCTION<2, float>;   \
  template decltype(FUNCTION<3, float>) FUNCTION<3, float>;   \
  template decltype(FUNCTION<2, double>) FUNCTION<2, double>; \
  template decltype(FUNCTION<3, double>) FUNCTION<3, double>

// NOLINTEND(bugprone-macro-parentheses)

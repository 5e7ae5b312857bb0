#pragma once

/// Expands `MACRO(D, T)` for every dimension and scalar that the library is compiled for.
#define ABUT_FOR_EACH_SPACE(MACRO) MACRO(2, float) MACRO(3, float) MACRO(2, double) MACRO(3, double)

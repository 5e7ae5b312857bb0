/* The one place that states the version: CMake and the Python package read it from here. */
#pragma once

#define ABUT_VERSION "0.2.0"

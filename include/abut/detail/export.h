/* Marks what a shared build exports. The build defines ABUT_SHARED, and ABUT_BUILDING inside the library. */
#pragma once

#if !defined(ABUT_SHARED)
#define ABUT_API
#elif !defined(_WIN32)
#define ABUT_API __attribute__((visibility("default")))
#elif defined(ABUT_BUILDING)
#define ABUT_API __declspec(dllexport)
#else
#define ABUT_API __declspec(dllimport)
#endif

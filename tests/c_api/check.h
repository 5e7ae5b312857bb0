/* The checks that the C99 tests share. Each is one program, which fails if `failures` is not 0. */
#pragma once

#include <abut/abut.h>

#include <stdio.h>
#include <string.h>

static int failures;
static abut_error error;

static void check(bool holds, const char* text, int line) {
  if (holds) return;
  ++failures;
  printf("line %d: %s (the last error was \"%s\")\n", line, text, error.message);
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == ABUT_OK)
#define CHECK_FAILS(call, status, text) CHECK((call) == (status) && strstr(error.message, text) != NULL)

// Libraries that are loaded when they are first needed.
#pragma once

#include "base/error.h"

#include <stdbool.h>

Error *shared_library_open(const char *name, void **library);

// `pointer` is the address of a pointer to a function. That is left NULL if there is none.
bool shared_library_look_up(void *library, const char *function, void *pointer);

// Both steps, for a function that must be there.
Error *shared_library_find(const char *name, const char *function, void *pointer);

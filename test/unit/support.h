// What the unit tests share. Every random input comes from a fixed seed.
#pragma once

#include "ops/operation.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// Each file of tests gives one of these.
typedef struct {
    const struct CMUnitTest *tests;
    int count;
} Suite;

#define SUITE(name, ...)                                                                           \
    static const struct CMUnitTest name##_tests[] = {__VA_ARGS__};                                 \
    const Suite name##_suite = {name##_tests, LENGTH(name##_tests)}

#define ON_BACKEND(test, backend)                                                                  \
    { #test " on " #backend, test, NULL, NULL, (void *)&backend##_backend }
#define ON_EACH_BACKEND(test)                                                                      \
    ON_BACKEND(test, cpu), ON_BACKEND(test, gpu), ON_BACKEND(test, cusparse)

#define assert_ok(call) expect_no_error(call, __FILE__, __LINE__)
void expect_no_error(Error *error, const char *file, int line);

// Asserts the kind and a part of the message, and frees the error.
void assert_error(Error *error, ErrorKind kind, const char *words);

void assert_no_faults(const Verdict *verdict);

// Default settings, with an observer that says nothing.
Settings quiet_settings(void);

// Starts the back end of an ON_BACKEND test, or skips the test.
Engine engine_of(void **state);

typedef struct {
    uint64_t seed, draws;
} Random;

int64_t draw_below(Random *random, int64_t limit);
// From 0 to `most`, with each order of magnitude as likely as the next.
int64_t draw_skewed(Random *random, int64_t most);

typedef struct {
    int32_t rows, columns;
    int64_t shortest, longest; // draws for a row, before duplicates are merged
    int32_t spread;            // a row's columns lie this close together; 0 is anywhere
} Recipe;

// Grouped by row, with unsorted rows and duplicates.
Csr random_rows(Random *random, Recipe recipe, ValueType type);
Csr random_canonical(Random *random, Recipe recipe, ValueType type);
// Any small shape, empty ones included.
Recipe random_recipe(Random *random, int32_t rows, int32_t columns);

void assert_same_matrix(const Csr *got, const Csr *expected);

Dense block_filled(int32_t rows, int32_t columns, ValueType type, double value);

// A block as a matrix that has every entry.
Csr entries_of(const Dense *block);
Csr entries_filled(int32_t rows, int32_t columns, ValueType type, double value);

// Small helpers that every layer uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof(__typeof__(*(array)))))
#define UNUSED __attribute__((unused))
#define INLINE static inline __attribute__((always_inline))

// Baseline x86-64 lacks FMA and AVX2: the loader picks the clone that the processor can run.
// Clang 14 exports a symbol even for a static function, so no two of these may share a name.
#ifdef __x86_64__
#define ALSO_FOR(extension) __attribute__((target_clones(extension, "default")))
#else
#define ALSO_FOR(extension)
#endif

// Told how far a long task has come.
typedef void Progress(const char *task, int64_t done, int64_t total);

// A loop over fewer items than this does not repay waking other threads.
enum { PARALLEL_MINIMUM = 1 << 15 };

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

// The bits needed to tell `count` things apart.
static inline int bits_for(int64_t count) {
    return count <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)count - 1);
}

// The first place in a rising array whose element is at least `target`, or `count`.
static inline int64_t first_at_least(const int64_t *rising, int64_t count, int64_t target) {
    int64_t low = 0;
    while (low < count) {
        const int64_t middle = low + (count - low) / 2;
        if (rising[middle] < target)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

// The CUDA device, for C. kernels/ defines all this.
#pragma once

#include "backend/backend.h"

// Selects the device for the calling thread, and sets it up the first time.
Error *device_start(int device);

bool device_describe(int device, char *text, size_t size);

// See Backend.estimate.
double device_estimate(double reference_seconds, double double_operations);

// Allocations come from a pool where the card has one, in order with the work on the default
// stream.
extern const Space device_space;

// Both are queued, and work within the device.
Error *device_copy(void *to, const void *from, size_t bytes);
Error *device_zero(void *array, size_t bytes);

// Conjugates values on the device; real ones stay as they are.
Error *device_conjugate(void *values, ValueType type, int64_t count);

// Both are on the device, and `to` has the transposed shape.
Error *device_transpose_dense(const Dense *to, const Dense *from);

// Copies indices within the device, to any width. With `rebases`, each is less the first.
Error *device_convert_indices(Indices to, Indices from, int64_t count, bool rebases);

extern const Stages device_stages;

// Prefix sums and sorts over whole arrays. They are CUB's, compiled once.
#pragma once

#include "runtime.cuh"

// Turns counts into offsets in place. The last count is not used. To give the host the last offset
// as `total`, it waits for the device.
Error *exclusive_sum(int64_t *counts, int64_t length, int64_t *total = nullptr);

struct KeyedValues {
    DeviceArray<uint64_t> keys;
    DeviceArray<int64_t> values;

    Error *allocate(int64_t count);
    // A stable sort of the first `count` by the low `bits` of their keys. Both arrays may move.
    Error *sort(int64_t count, int bits);
};

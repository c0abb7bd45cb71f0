#include "primitives/device_wide.cuh"

#include "primitives/tuning.cuh"

#include <cub/block/block_scan.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

// CUB is called twice: to learn the size of its scratch memory, and to work.
template <typename Call>
static Error *with_scratch(const char *name, Call call) {
    size_t bytes = 0;
    DeviceArray<char> scratch;
    TRY(cuda_error(call(nullptr, bytes), name));
    TRY(scratch.allocate(int64_t(bytes)));
    return cuda_error(call(scratch.get(), bytes), name);
}

// For few counts, one launch is quicker than CUB's two and a copy of the total.
static __global__ void __launch_bounds__(LONE_BLOCK_THREADS)
    sum_in_one_block(int64_t *counts, int length, int64_t *total) {
    using Scan = cub::BlockScan<int64_t, LONE_BLOCK_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage scratch;
    const int first = threadIdx.x * ITEMS;
    int64_t own[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        own[i] = first + i < length - 1 ? counts[first + i] : 0;
    int64_t sum = 0;
    Scan(scratch).ExclusiveSum(own, own, sum);
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (first + i < length)
            counts[first + i] = own[i];
    if (total && threadIdx.x == 0)
        *total = sum;
}

Error *exclusive_sum(int64_t *counts, int64_t length, int64_t *total) {
    if (length <= LONE_BLOCK_THREADS * ITEMS) {
        TRY(launch(sum_in_one_block, {1, LONE_BLOCK_THREADS}, counts, int(length),
                   total ? mailbox<int64_t>() : nullptr));
        return total ? read_mailbox(total, sizeof *total) : nullptr;
    }
    TRY(with_scratch("cub::DeviceScan", [&](void *scratch, size_t &bytes) {
        return cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, counts, length);
    }));
    return total ? fetch(total, counts + length - 1) : nullptr;
}

Error *KeyedValues::allocate(int64_t count) {
    TRY(keys.allocate(count));
    return values.allocate(count);
}

Error *KeyedValues::sort(int64_t count, int bits) {
    KeyedValues other;
    TRY(other.allocate(count));
    cub::DoubleBuffer<uint64_t> both_keys(keys.get(), other.keys.get());
    cub::DoubleBuffer<int64_t> both_values(values.get(), other.values.get());
    TRY(with_scratch("cub::DeviceRadixSort", [&](void *scratch, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(scratch, bytes, both_keys, both_values, count, 0,
                                               bits);
    }));
    if (both_keys.selector)
        keys.swap(other.keys);
    if (both_values.selector)
        values.swap(other.values);
    return nullptr;
}

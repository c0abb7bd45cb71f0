// Where a thread stands in its warp, block and grid, and which items are its own.
//
// A team is a power of two of a warp's lanes, side by side, that share one row. An item is one of
// the ITEMS entries, products or keys that a thread holds in registers.
#pragma once

#include "primitives/tuning.cuh"
#include "runtime.cuh"

#include <algorithm>

#define DEVICE __device__ __forceinline__
#define HOST_DEVICE __host__ __device__ __forceinline__

#if __CUDA_ARCH__ == 750
constexpr int THREADS_PER_SM = 1024;
#elif (__CUDA_ARCH__ > 800 && __CUDA_ARCH__ < 900) || __CUDA_ARCH__ >= 1100
constexpr int THREADS_PER_SM = 1536;
#else
constexpr int THREADS_PER_SM = 2048;
#endif

// Leaves registers for so many blocks on a multiprocessor, or for as many as this card's can hold.
#define LAUNCH_BOUNDS(threads, blocks)                                                             \
    __launch_bounds__(threads, std::min(int(blocks), THREADS_PER_SM / (threads)))

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xFFFFFFFF;

DEVICE int lane_id() {
    return threadIdx.x % WARP;
}

DEVICE int warp_id() {
    return threadIdx.x / WARP;
}

DEVICE int64_t thread_in_grid() {
    return int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

// The bits of a ballot that belong to lower lanes.
DEVICE unsigned lower_lanes() {
    return (1U << lane_id()) - 1;
}

// The bits needed to tell `count` things apart.
DEVICE int width_of(int count) {
    return count > 1 ? 32 - __clz(count - 1) : 0;
}

// Keeps the compiler from seeing how a word was made. Otherwise it may hold the fields that were
// packed into it in a register each, and spill.
DEVICE unsigned kept_packed(unsigned word) {
    asm volatile("" : "+r"(word));
    return word;
}

// The two sides of programmatic dependent launch; see Grid::starts_early.
DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

DEVICE void wait_for_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

// The place of a thread's item among its block's. The arrangement is warp-striped: a warp's items
// are consecutive, and neighbouring lanes hold neighbouring ones, so their loads coalesce.
template <int Items = ITEMS>
DEVICE int striped_item(int item) {
    return (warp_id() * Items + item) * WARP + lane_id();
}

// Lays out arrays in dynamic shared memory. One constructor gives the host the size and the kernel
// the pointers, so the two cannot disagree.
#pragma once

#include "primitives/threads.cuh"

DEVICE char *dynamic_shared() {
    extern __shared__ __align__(16) char bytes[];
    return bytes;
}

// The block sets `PerThread` words for each of its threads, four at a time.
template <int PerThread>
DEVICE void fill_shared(unsigned *words, unsigned word) {
#pragma unroll
    for (int i = 0; i < PerThread / 4; i++)
        reinterpret_cast<uint4 *>(words)[i * blockDim.x + threadIdx.x] = {word, word, word, word};
}

// A bump allocator. Given no memory, it only adds up the arrays' size.
struct SharedAllocator {
    char *base;
    size_t used = 0;

    template <typename T>
    HOST_DEVICE T *take(int count) {
        T *array = reinterpret_cast<T *>(base + used);
        used += (count * sizeof(T) + 15) / 16 * 16;
        return array;
    }

    // Arrays taken from a copy of the allocator overlay those taken from the original. This leaves
    // space for the larger of the two.
    HOST_DEVICE void cover(const SharedAllocator &overlay) {
        used = used > overlay.used ? used : overlay.used;
    }
};

// The bytes needed by a struct whose constructor takes its arrays from an allocator.
template <typename Arrays, typename... Sizes>
size_t shared_bytes_of(Sizes... sizes) {
    SharedAllocator allocator = {nullptr};
    const Arrays arrays(allocator, sizes...);
    return allocator.used;
}

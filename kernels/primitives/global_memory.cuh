// Loads and stores with hints to the caches, and asynchronous copies into shared memory.
#pragma once

#include "primitives/threads.cuh"

#include <cuda_pipeline.h>

DEVICE void prefetch(const void *address) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
#endif
}

// Whole multiples of 16 bytes. Before sm_90 it does nothing.
template <typename T>
DEVICE void prefetch_into_l2([[maybe_unused]] const T *array, [[maybe_unused]] int count) {
#if __CUDA_ARCH__ >= 900
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(array),
                 "r"(count * int(sizeof(T))));
#endif
}

// The built-in type that a structure, such as a complex number, is loaded and stored as.
template <typename T>
using Builtin =
    std::conditional_t<!std::is_class_v<T>, T,
                       std::conditional_t<sizeof(T) == 16, uint4,
                                          std::conditional_t<sizeof(T) == 8, uint2, unsigned>>>;

// For data that is not needed again, so that the caches keep what is.
template <typename T>
DEVICE T load_once(const T *address) {
    const Builtin<T> loaded = __ldcs(reinterpret_cast<const Builtin<T> *>(address));
    T value;
    memcpy(&value, &loaded, sizeof value);
    return value;
}

template <typename T>
DEVICE void store_once(T *address, T value) {
    Builtin<T> stored;
    memcpy(&stored, &value, sizeof value);
    __stcs(reinterpret_cast<Builtin<T> *>(address), stored);
}

// Zero unless it is wanted. Written out, so that several such loads all start before the first is
// used.
template <typename T>
DEVICE T load_if(bool wanted, const T *address) {
    if constexpr (sizeof(T) == 16) {
        unsigned long long words[2] = {};
#ifdef __CUDA_ARCH__
        asm volatile(
            "{ .reg .pred p; setp.ne.s32 p, %3, 0; @p ld.global.nc.v2.u64 {%0, %1}, [%2]; }"
            : "+l"(words[0]), "+l"(words[1])
            : "l"(address), "r"(int(wanted)));
#endif
        T value;
        memcpy(&value, words, sizeof value);
        return value;
    } else {
        return wanted ? *address : T{};
    }
}

// For values that pass between running threads, in global or in shared memory.
template <typename T>
DEVICE T load_volatile(const T *address) {
    unsigned long long words[2] = {};
    if constexpr (sizeof(T) == sizeof words) {
#ifdef __CUDA_ARCH__
        asm volatile("ld.volatile.v2.u64 {%0, %1}, [%2];"
                     : "=l"(words[0]), "=l"(words[1])
                     : "l"(address)
                     : "memory");
#endif
    } else {
        using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
        words[0] = *reinterpret_cast<const volatile Word *>(address);
    }
    T value;
    memcpy(&value, words, sizeof value);
    return value;
}

template <typename T>
DEVICE void store_volatile(T *address, T value) {
    unsigned long long words[2] = {};
    memcpy(words, &value, sizeof value);
    if constexpr (sizeof(T) == sizeof words) {
#ifdef __CUDA_ARCH__
        asm volatile("st.volatile.v2.u64 [%0], {%1, %2};" ::"l"(address), "l"(words[0]),
                     "l"(words[1])
                     : "memory");
#endif
    } else {
        using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
        *reinterpret_cast<volatile Word *>(address) = Word(words[0]);
    }
}

// Copies from global to shared memory in the background, until the same thread finishes its copies.
template <typename T>
DEVICE void start_copy(T *shared, const T *global) {
    constexpr size_t COPY_BYTES = sizeof(T) < 16 ? sizeof(T) : 16;
#pragma unroll
    for (size_t at = 0; at < sizeof(T); at += COPY_BYTES)
        __pipeline_memcpy_async(reinterpret_cast<char *>(shared) + at,
                                reinterpret_cast<const char *>(global) + at, COPY_BYTES);
}

DEVICE void finish_copies() {
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

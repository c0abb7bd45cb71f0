// What accumulators in shared memory are made of: sums that show whether they are vacant, and a
// hash table of keys.
#pragma once

#include "primitives/threads.cuh"

// A signalling NaN, which no arithmetic gives, marks a sum that has no products. It stands in the
// high word of the real part.
template <typename Scalar>
struct Vacancy {
    static constexpr bool SINGLE =
        std::is_same_v<Scalar, float> || std::is_same_v<Scalar, ComplexFloat>;
    static constexpr unsigned MARK = SINGLE ? 0xFF800001 : 0xFFF00001;

    static DEVICE bool marks(Scalar sum) {
        unsigned words[sizeof sum / 4];
        memcpy(words, &sum, sizeof sum);
        return words[!SINGLE] == MARK;
    }

    static DEVICE void mark(Scalar &sum) {
        reinterpret_cast<unsigned *>(&sum)[!SINGLE] = MARK;
    }

    // `threads` call it, each with its own number. The array is a whole number of 16 bytes.
    static DEVICE void mark_all(Scalar *sums, int count, int own, int threads) {
        for (int i = own; i * int(sizeof(uint4)) < count * int(sizeof(Scalar)); i += threads)
            reinterpret_cast<uint4 *>(sums)[i] = {MARK, MARK, MARK, MARK};
    }

    // Adds a product to a sum that may be vacant.
    static DEVICE Scalar add_to(Scalar &sum, Scalar a, Scalar b) {
        const Scalar old = sum;
        return sum = multiply_add(a, b, marks(old) ? Scalar{} : old);
    }
};

// A warp's set of keys that are not negative, by open addressing with linear probing. Its size is a
// multiple of 128.
template <int Size>
struct alignas(16) KeyTable {
    static constexpr int EMPTY = -1;
    int keys[Size];

    DEVICE void clear() {
#pragma unroll
        for (int i = 0; i < Size / 4; i += WARP)
            reinterpret_cast<int4 *>(keys)[i + lane_id()] = {EMPTY, EMPTY, EMPTY, EMPTY};
    }

    // Fibonacci hashing, which spreads runs and strides of keys alike.
    static DEVICE int home_of(int key) {
        return int(__umulhi(unsigned(key) * 0x9E3779B9U, Size));
    }

    // The key's place, which it is given if it has none. The whole warp calls this, with a negative
    // key in an idle lane, and there must be an empty place. `claimed` counts those that this lane
    // has filled. The lanes leave together, since a warp that has diverged is slow to meet again.
    DEVICE int claim(int key, int &claimed) {
        int place = home_of(key);
        bool seeks = key >= 0;
        do {
            const int holder = seeks ? atomicCAS(&keys[place], EMPTY, key) : key;
            claimed += seeks && holder == EMPTY;
            seeks = holder != EMPTY && holder != key;
            place = (place + seeks) % unsigned(Size);
        } while (__any_sync(ALL_LANES, seeks));
        return place;
    }

    // The same for one lane, where few collide.
    DEVICE int claim_alone(int key, int &claimed) {
        int place = home_of(key), holder = 0;
        while ((holder = atomicCAS(&keys[place], EMPTY, key)) != EMPTY && holder != key)
            place = (place + 1) % unsigned(Size);
        claimed += holder == EMPTY;
        return place;
    }

    // The key's place, or else an empty one.
    DEVICE int find(int key) const {
        int place = home_of(key);
        while (keys[place] != key && keys[place] != EMPTY)
            place = (place + 1) % unsigned(Size);
        return place;
    }

    // The same for a key that is there.
    DEVICE int place_of(int key) const {
        int place = home_of(key);
        while (keys[place] != key)
            place = (place + 1) % unsigned(Size);
        return place;
    }
};

// A warp's two accumulators, each of SIEVE_SLOTS sums in shared memory, for a range of one row's
// columns. Both are empty between ranges, and offer the same functions:
//
//     stretch(work, k, range)  the entries of row k of B that are in the range
//     claim(column, claimed)   its slot, which it is given if it has none; the whole warp calls it
//     find(column)             its slot, or else a vacant one
//     column_at(slot, range)   the column of a slot that is not vacant
#pragma once

#include "primitives/accumulator.cuh"
#include "primitives/search.cuh"
#include "selective/sieve.cuh"

// A dense accumulator (SPA) over a window: a range of columns that starts at a multiple of
// SIEVE_SLOTS.
template <typename Scalar>
struct alignas(16) WindowSums {
    Scalar sums[SIEVE_SLOTS];

    DEVICE void clear() {
        Vacancy<Scalar>::mark_all(sums, SIEVE_SLOTS, lane_id(), WARP);
    }

    static DEVICE Stretch stretch(const SieveLaunch &work, int k, ColumnRange range) {
        const int *starts = work.table.at(k, range.first);
        const int64_t first = work.factors.b.offsets[k];
        return {first + starts[0], first + starts[1]};
    }

    DEVICE int claim(int column, int &) {
        return column % unsigned(SIEVE_SLOTS);
    }

    DEVICE int find(int column) const {
        return column % unsigned(SIEVE_SLOTS);
    }

    DEVICE int column_at(int slot, ColumnRange range) const {
        return range.first + slot;
    }
};

// A hash table with linear probing, over any range that has few enough distinct columns. The lanes
// of a step have different columns, so they compete only for empty slots.
template <typename Scalar>
struct alignas(16) HashedSums {
    Scalar sums[SIEVE_SLOTS];
    KeyTable<SIEVE_SLOTS> columns;

    DEVICE void clear() {
        Vacancy<Scalar>::mark_all(sums, SIEVE_SLOTS, lane_id(), WARP);
        columns.clear();
    }

    // The table, if there is one, narrows each search to a window.
    static DEVICE Stretch stretch(const SieveLaunch &work, int k, ColumnRange range) {
        const Csr &b = work.factors.b;
        const int64_t first = b.offsets[k];
        const auto place_of = [&](int column) {
            if (column == 0)
                return first;
            if (column >= b.column_count)
                return b.offsets[k + 1];
            if (!work.table.starts)
                return lower_bound(b.columns, first, b.offsets[k + 1], column);
            const int *starts = work.table.at(k, column);
            return first + lower_bound(b.columns + first, starts[0],
                                       starts[column % SIEVE_SLOTS != 0], column);
        };
        return {place_of(range.first), place_of(range.end)};
    }

    DEVICE int claim(int column, int &claimed) {
        return columns.claim(column, claimed);
    }

    DEVICE int find(int column) const {
        return columns.find(column);
    }

    DEVICE int column_at(int slot, ColumnRange) const {
        return columns.keys[slot];
    }
};

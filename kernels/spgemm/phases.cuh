// What the host calls for each bin in the symbolic and the numeric phase, and what it passes.
#pragma once

#include "spgemm/tuning.cuh"

// A product that is not yet multiplied out, so that multiplying and adding it can round once.
template <typename Scalar>
struct alignas(2 * sizeof(Scalar) < 16 ? 2 * sizeof(Scalar) : 16) FactorPair {
    Scalar a, b;
};

// Both are canonical, and on the device.
struct DeviceFactors {
    Csr a, b;
};

constexpr int GROUP_BITS = 5;

// The columns of a row from 32 * group to 32 * group + 31, with a bit for each that is present.
struct alignas(8) ColumnGroup {
    int group;
    unsigned mask;
};

// B's pattern as column groups. A twin is a row with the same columns as the one before it. All are
// NULL where they were not worth finding.
struct GroupedRows {
    ColumnGroup *groups;
    int *lengths; // over CLUSTERED_MOST_GROUPS for a row that was given up
    bool *a_twins, *b_twins;
    // SAVED_GROUPS of C's groups for each candidate, if there is room; and for each clustered row,
    // which list is its own, or -1.
    ColumnGroup *saved;
    int *saved_places;

    // It has room for as many as it has entries, and starts at an even place.
    DEVICE ColumnGroup *of_row(const Csr &b, int64_t row) const {
        return groups + ((b.offsets[row] + row + 1) & ~int64_t(1));
    }
};

// The arrays that a panel, which is a range of C's rows, goes into.
struct PanelView {
    const int64_t *offsets; // of all of C
    int first_row, end_row;
    int *columns;
    void *values;

    template <typename Scalar>
    struct Row {
        int *columns;
        Scalar *values;
    };

    DEVICE int64_t start_of(int row) const {
        return offsets[row] - offsets[first_row];
    }

    template <typename Scalar>
    DEVICE Row<Scalar> row(int row) const {
        const int64_t at = start_of(row);
        return {columns + at, static_cast<Scalar *>(values) + at};
    }
};

// The rows for one launch. They are of this bin, or of smaller ones with the same method.
struct BinLaunch {
    DeviceFactors factors;
    RowList list;
    int bin;
    cudaStream_t stream;
};

// A warp for each row, with so much shared memory.
inline Grid warp_grid(const BinLaunch &work, size_t warp_bytes) {
    const int threads =
        threads_that_fit(warp_bytes > LARGE_WARP_BYTES ? WARP_ROW_THREADS / 2 : WARP_ROW_THREADS,
                         [&](int count) { return count / WARP * warp_bytes; });
    return {divide_up(work.list.count, threads / WARP), threads, threads / WARP * warp_bytes,
            work.stream};
}

// Whether its arrays fit in this card's shared memory.
bool medium_bin_fits(int bin, ValueType type);

// Whether C has more columns than a long row's block can mark at once.
bool long_rows_take_windows(const Csr &b);

// Sets each row's bin. It sets the nnz of those that are EMPTY, and a Candidate for each of those.
Error *choose_bins(const DeviceFactors &factors, uint8_t *bin_of, int64_t *row_nnz);

Error *group_columns(const Csr &b, GroupedRows grouped);
Error *find_twins(const Csr &matrix, bool *twins);
// Gives each candidate its final bin. It sets the nnz of those that a warp will take, and the span
// of the dense ones. `few_are_huge` tells that HugeEsc could take all the huge rows.
Error *settle_candidate_rows(const BinLaunch &work, GroupedRows grouped, bool few_are_huge,
                             uint8_t *bin_of, int64_t *row_nnz, ColumnRange *spans);

// The symbolic phase sets row_nnz[row] for each listed row.
Error *symbolic_short_rows(const BinLaunch &work, int64_t *row_nnz);
Error *symbolic_medium_rows(const BinLaunch &work, int64_t *row_nnz);
Error *symbolic_dense_rows(const BinLaunch &work, const ColumnRange *spans, int64_t *row_nnz);
Error *symbolic_long_rows(const BinLaunch &work, int64_t *row_nnz);

// The numeric phase writes each listed row's columns, in rising order, and its values.
Error *numeric_short_rows(const BinLaunch &work, PanelView panel);
Error *numeric_medium_rows(const BinLaunch &work, PanelView panel);
Error *numeric_dense_rows(const BinLaunch &work, const ColumnRange *spans, PanelView panel);
Error *numeric_long_rows(const BinLaunch &work, PanelView panel);
Error *numeric_clustered_rows(const BinLaunch &work, GroupedRows grouped, PanelView panel);
Error *numeric_hashed_rows(const BinLaunch &work, PanelView panel);
Error *numeric_twin_rows(const BinLaunch &work, GroupedRows grouped, PanelView panel);

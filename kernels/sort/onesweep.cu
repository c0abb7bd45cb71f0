// A radix sort from the lowest digit up, after Adinets and Merrill, "Onesweep: a faster least
// significant digit radix sort for GPUs" (2022).
//
// One kernel makes the histograms of all digits. Each digit then takes one pass, in which a block
// sorts a tile in shared memory and learns by decoupled look-back where its entries go. An entry's
// place is the number of entries with a lower digit, plus those with its own digit in earlier
// tiles, earlier warps and earlier items. So every pass is stable, and after it the entries are
// sorted by all the digits so far.
//
// We differ in what moves. Writes that cover part of a sector are what cost most, and a tile makes
// two of them for each value of the digit in each array that it scatters into. So entries travel
// between passes as records in one array, which CUB's sort of keys and values cannot offer. The
// last pass, into three arrays, has the narrowest digit.
#include "sort/onesweep.cuh"

#include "primitives/collectives.cuh"
#include "primitives/global_memory.cuh"
#include "primitives/look_back.cuh"
#include "primitives/nnz_split.cuh"
#include "primitives/shared_memory.cuh"
#include "sort/record.cuh"
#include "sort/row_offsets.cuh"
#include "sort/tuning.cuh"

namespace {

struct Digit {
    int shift, bits;

    HOST_DEVICE int values() const {
        return 1 << bits;
    }

    DEVICE int of(int row) const {
        return row >> shift & (values() - 1);
    }
};

struct Digits {
    int count;
    Digit list[RADIX_MOST_PASSES];
};

// What the blocks of all passes share: each pass's histogram, and its next ticket. It starts as
// zeros.
struct PassCounters {
    Count totals[RADIX_MOST_PASSES][RADIX_THREADS];
    unsigned tickets[RADIX_MOST_PASSES];
};

__global__ void __launch_bounds__(RADIX_THREADS)
    digit_histograms(const int *rows, int64_t nnz, Digits digits, PassCounters *counters) {
    __shared__ unsigned counts[RADIX_MOST_PASSES][RADIX_THREADS];
    for (auto &of_pass : counts)
        of_pass[threadIdx.x] = 0;
    __syncthreads();
    for (int64_t index = blockIdx.x; index * RADIX_THREADS * ITEMS < nnz; index += gridDim.x) {
        const Tile tile(nnz, index);
        int own[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            own[i] = rows[tile.entry(i)];
        for (int pass = 0; pass < digits.count; pass++)
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                if (tile.holds(i))
                    atomicAdd(&counts[pass][digits.list[pass].of(own[i])], 1);
    }
    __syncthreads();
    for (int pass = 0; pass < digits.count; pass++)
        if (counts[pass][threadIdx.x])
            atomicAdd(&counters->totals[pass][threadIdx.x], Count(counts[pass][threadIdx.x]));
}

template <typename Opaque>
struct Pass {
    int64_t nnz;
    Digit digit;
    PassCounters *counters;
    LookBack look_back;
    // Records where these are set, and otherwise the arrays.
    const Record<Opaque> *from_records;
    Record<Opaque> *to_records;
    CooArrays from, to;
    Csr source;
};

template <typename Opaque>
struct PassShared {
    int *scratch;
    unsigned *shifts; // for each digit, from a place in the sorted tile to one in the output
    Record<Opaque> *records;
    uint16_t *counters; // for each warp and digit
    uint16_t *sources;  // the sorted tile; it overlays the counters

    HOST_DEVICE PassShared(SharedAllocator &allocator, int threads, int digits)
        : scratch(allocator.take<int>(2 * WARP + 1)), shifts(allocator.take<unsigned>(digits)),
          records(allocator.take<Record<Opaque>>(threads * ITEMS)) {
        SharedAllocator overlay = allocator;
        counters = overlay.take<uint16_t>(threads / WARP * digits);
        sources = allocator.take<uint16_t>(threads * ITEMS);
        allocator.cover(overlay);
    }
};

template <typename Opaque>
DEVICE void load_tile(const Pass<Opaque> &pass, const Tile &tile, Record<Opaque> *records,
                      int (&rows)[ITEMS]) {
    const CooArrays &from = pass.from;
    // The copies go straight to shared memory, so that all are in flight and need no registers.
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        Record<Opaque> &record = records[striped_item(i)];
        if (pass.from_records) {
            start_copy(&record, &pass.from_records[tile.entry(i)]);
            continue;
        }
        start_copy(&record.row, &from.rows[tile.entry(i)]);
        if (from.columns)
            start_copy(&record.column, &from.columns[tile.entry(i)]);
        if constexpr (has_bytes<Opaque>)
            start_copy(&record.value, static_cast<const Opaque *>(from.values) + tile.entry(i));
    }
    if (!pass.from_records && !from.columns)
        tile.for_each_entry(
            pass.source, [](int row, int64_t, int64_t, bool) { return row; },
            [&](int at, int row) { records[at].column = row; });
    finish_copies();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        rows[i] = records[striped_item(i)].row;
}

template <typename Opaque>
DEVICE void store_tile(const Pass<Opaque> &pass, const Tile &tile,
                       const PassShared<Opaque> &shared) {
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        if (!tile.holds(i))
            continue;
        const Record<Opaque> record = shared.records[shared.sources[striped_item(i)]];
        const unsigned at = shared.shifts[pass.digit.of(record.row)] + striped_item(i);
        if (pass.to_records) {
            pass.to_records[at] = record;
        } else {
            pass.to.rows[at] = record.row;
            pass.to.columns[at] = record.column;
            if constexpr (has_bytes<Opaque>)
                static_cast<Opaque *>(pass.to.values)[at] = record.value;
        }
    }
}

// Each item's place among those of its warp that have its digit. A ballot for each bit finds its
// peers, the lanes whose item has the same digit, and the last of them advances the counter. The
// warp barriers keep the reads of a counter apart from that write.
DEVICE void rank_in_warp(Digit digit, const int (&digits)[ITEMS], uint16_t *counters,
                         int (&places)[ITEMS]) {
    for (int value = lane_id(); value < digit.values(); value += WARP)
        counters[value] = 0;
    unsigned peers[ITEMS];
#pragma unroll
    for (unsigned &same : peers)
        same = ALL_LANES;
    keep_peers(digits, digit.values() - 1, peers);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        __syncwarp();
        places[i] = counters[digits[i]] + __popc(peers[i] & lower_lanes());
        __syncwarp();
        if (peers[i] >> lane_id() == 1)
            counters[digits[i]] = uint16_t(places[i] + 1);
    }
}

// Sorts a tile by digit in shared memory, so that each digit's entries leave together.
template <typename Opaque>
__global__ void LAUNCH_BOUNDS(RADIX_THREADS, sizeof(Opaque) > 8 ? 1 : RADIX_BLOCKS_PER_SM)
    onesweep_pass(Pass<Opaque> pass) {
    const Digit digit = pass.digit;
    const int own_digit = threadIdx.x, warps = blockDim.x / WARP;
    const bool has_digit = own_digit < digit.values();
    SharedAllocator allocator = {dynamic_shared()};
    const PassShared<Opaque> shared(allocator, blockDim.x, digit.values());
    // A block's tile is its ticket, not its index: see look_back.cuh. The barrier in the prefix sum
    // publishes it.
    if (threadIdx.x == 0)
        shared.scratch[2 * WARP] = atomicAdd(&pass.counters->tickets[pass.look_back.pass], 1);
    const unsigned total =
        has_digit ? unsigned(pass.counters->totals[pass.look_back.pass][own_digit]) : 0;
    const unsigned output_start = block_prefix_sum(total, shared.scratch + WARP).before;
    const int ticket = shared.scratch[2 * WARP];
    const Tile tile(pass.nnz, ticket);

    int digits[ITEMS], places[ITEMS];
    load_tile(pass, tile, shared.records, digits);
    // Items past the end sort last. Only the last tile has any, and no tile looks back at it.
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        digits[i] = tile.holds(i) ? digit.of(digits[i]) : digit.values() - 1;
    uint16_t *const counters = shared.counters + warp_id() * digit.values();
    rank_in_warp(digit, digits, counters, places);
    __syncthreads();

    // Each warp has counted its digits. A thread for each digit turns the counts into a prefix sum
    // over the warps, and publishes the tile's aggregate before it waits for anything.
    int in_tile = 0;
    if (has_digit) {
#pragma unroll 8
        for (int warp = 0; warp < warps; warp++) {
            uint16_t &counter = shared.counters[warp * digit.values() + own_digit];
            const int count = counter;
            counter = uint16_t(in_tile);
            in_tile += count;
        }
        pass.look_back.publish(ticket, in_tile, false);
    }
    const int tile_start = block_prefix_sum(in_tile, shared.scratch).before;
    if (has_digit)
        shared.shifts[own_digit] = tile_start;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        places[i] += counters[digits[i]] + shared.shifts[digits[i]];
    __syncthreads(); // the counters and the shifts are read, and may be overwritten
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        shared.sources[places[i]] = uint16_t(striped_item(i));
    if (has_digit) {
        const Count earlier = pass.look_back.sum_before(ticket);
        pass.look_back.publish(ticket, earlier + in_tile, true);
        shared.shifts[own_digit] = output_start + unsigned(earlier) - tile_start;
    }
    __syncthreads(); // publishes the sorted tile and the final shifts
    store_tile(pass, tile, shared);
}

// The fewest passes that cover a row's bits. The last digit is narrow, and the others share the
// rest evenly.
Digits choose_digits(int row_count, int most_bits) {
    int left = std::max(bits_for(row_count), 1);
    Digits digits = {1 + int(divide_up(std::max(left - RADIX_MOST_LAST_BITS, 0), most_bits))};
    const int last = digits.count - 1;
    const int last_bits = std::max({left / digits.count, left - last * most_bits, 1});
    left -= last_bits;
    for (int pass = 0, shift = 0; pass <= last; shift += digits.list[pass++].bits)
        digits.list[pass] = {shift,
                             pass < last ? int(divide_up(left - shift, last - pass)) : last_bits};
    return digits;
}

template <typename Opaque>
Error *run_passes(Pass<Opaque> pass, int row_count) {
    const int threads = threads_that_fit(
        RADIX_THREADS, [](int count) { return shared_bytes_of<PassShared<Opaque>>(count, count); });
    const Digits digits = choose_digits(row_count, bits_for(threads));
    const int64_t tiles = divide_up(pass.nnz, threads * ITEMS);
    const int widest = std::max(digits.list[0].bits, digits.list[digits.count - 1].bits);
    constexpr int64_t COUNTER_WORDS = sizeof(PassCounters) / sizeof(Count);
    DeviceArray<Count> zeroed;
    DeviceArray<Record<Opaque>> records[2];
    TRY(zeroed.allocate_zeroed(COUNTER_WORDS + (tiles << widest)));
    for (int i = 0; i < std::min(digits.count - 1, 2); i++)
        TRY(records[i].allocate(pass.nnz));
    pass.counters = reinterpret_cast<PassCounters *>(zeroed.get());
    const int resident = HISTOGRAM_BLOCKS_PER_SM * device_limits().multiprocessors;
    TRY(launch(digit_histograms, {smaller(tiles, resident), RADIX_THREADS}, pass.from.rows,
               pass.nnz, digits, pass.counters));
    for (int number = 0; number < digits.count; number++) {
        pass.digit = digits.list[number];
        pass.look_back = {zeroed.get() + COUNTER_WORDS, number, pass.digit.bits};
        pass.from_records = pass.to_records;
        pass.to_records = number + 1 < digits.count ? records[number % 2].get() : nullptr;
        TRY(launch(
            onesweep_pass<Opaque>,
            {tiles, threads, shared_bytes_of<PassShared<Opaque>>(threads, pass.digit.values())},
            pass));
    }
    return nullptr;
}

} // namespace

Error *sort_by_row(CooArrays entries, const Csr &source, const Csr &sorted, int *rows) {
    if (sorted.nnz > UINT32_MAX)
        return error_new(ERROR_MACHINE, "the gpu back end reorders at most 2^32 - 1 entries");
    TRY(with_opaque(sorted.type, [&](auto opaque) {
        Pass<decltype(opaque)> pass = {sorted.nnz};
        pass.from = entries;
        pass.to = {rows, sorted.columns, sorted.values};
        pass.source = source;
        return run_passes(pass, sorted.row_count);
    }));
    return offsets_from_rows(rows, sorted);
}

// What a block does with a chunk, both to count its columns and to sort it.
#pragma once

#include "transpose/counting_sort.cuh"
#include "transpose/passes.cuh"

// Finds where each of the chunk's entries lies among the sorted tiles, and gives positions past the
// end the place of some entry. It holds barriers.
DEVICE void find_sources(const SortedTiles &tiles, const Chunks &chunks, const Chunk &chunk,
                         SegmentLabels labels, int *scratch, unsigned (&sources)[BUCKET_ITEMS]) {
    const uint16_t *const run_starts = chunks.run_starts + int64_t(chunk.bucket) * tiles.count;
    const uint16_t *const run_ends = run_starts + tiles.count;
    labels.clear();
    int64_t reached = -int64_t(chunk.first); // the position after the runs so far
    int first = 0;
    do {
        const int own = first + RUNS_IN_FLIGHT * threadIdx.x;
        int starts[RUNS_IN_FLIGHT], lengths[RUNS_IN_FLIGHT], sum = 0;
#pragma unroll
        for (int i = 0; i < RUNS_IN_FLIGHT; i++) {
            starts[i] = own + i < tiles.count ? run_starts[own + i] : 0;
            sum += lengths[i] = own + i < tiles.count ? run_ends[own + i] - starts[i] : 0;
        }
        const PrefixSum sums = block_prefix_sum(sum, scratch);
        int64_t position = reached + sums.before;
#pragma unroll
        for (int i = 0; i < RUNS_IN_FLIGHT && sum; position += lengths[i++])
            labels.mark(
                position, position + lengths[i], chunk.count,
                unsigned(int64_t(own + i) * tiles.buckets.capacity() + starts[i] - position));
        reached += sums.total;
        first += RUNS_IN_FLIGHT * blockDim.x;
        __syncthreads();
    } while (reached < chunk.count);
    labels.spread(sources);
#pragma unroll
    for (int i = 0; i < BUCKET_ITEMS; i++)
        sources[i] += min(position_of(i), max(chunk.count - 1, 0));
}

// From the first place of each of a bucket's columns. The last bucket also writes their end.
DEVICE void write_offsets(Buckets buckets, const Chunk &chunk, const unsigned *starts,
                          const Csr &transposed) {
    const int first = chunk.bucket * buckets.width;
    const int count =
        chunk.bucket + 1 < buckets.count ? buckets.width : transposed.row_count - first + 1;
    for (int column = threadIdx.x; column < count; column += blockDim.x)
        transposed.offsets[first + column] = chunk.bucket_start + starts[column];
}

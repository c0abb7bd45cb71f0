// A transpose in two passes over the entries, where a radix sort takes three.
//
// A bucket is as many neighbouring columns as nearly fill a block on average. In the first pass
// (sort_tiles.cu), a block sorts a tile of entries by bucket, and writes it back in one piece. So
// each bucket has a run in each tile. In the second (sort_chunks.cu), a block reads a bucket's runs
// in order of tile, and sorts them by column. Both sorts are stable (counting_sort.cuh), so the
// result's rows come out sorted.
//
// A radix sort scatters its writes, and those that cover part of a sector are what cost most. Here
// reads are scattered instead, which lets a digit have 12 bits. We follow no published method in
// this.
#pragma once

#include "runtime.cuh"

// Unless the matrix suits this method, it writes nothing and is not `done`.
Error *transpose_by_buckets(const Csr &matrix, const Csr &transposed, bool *done);

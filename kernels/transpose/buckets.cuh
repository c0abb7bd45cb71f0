// A transpose in two passes over the entries, where a radix sort takes three and a count.
//
// A bucket is as many neighbouring columns as hold about BUCKET_FILL entries. The first pass deals
// the entries into their buckets, which have a fixed capacity, so nothing is counted beforehand. In
// the second, a block sorts a bucket in shared memory: by column with atomic counters, and then
// within a column by counting the lower rows. Atomics decide only where an entry waits, so they do
// not show in the result. We follow no published method in this.
//
// It suits patterns whose neighbouring entries go to few buckets, as those of meshes and bands do.
// Elsewhere the atomics and the scattered writes are slower than the radix sort. It gives up if a
// bucket overflows, if many columns are too long to sort by counting, or if two entries share a
// place, whose order it has lost.
#pragma once

#include "runtime.cuh"

// It is 0 where the shape rules buckets out.
int64_t bucket_count(const Csr &matrix);

struct BucketSample {
    int visits, is_skewed;
};

struct BucketTally {
    int visits, entries;
};

// The sample and a tally for each bucket are on the device, and start as zeros.
Error *sample_for_buckets(const Csr &matrix, BucketTally *tallies, BucketSample *sample);
bool buckets_suit(BucketSample sample);

// Waits for the device. Unless it is `done`, the result holds anything.
Error *transpose_by_buckets(const Csr &matrix, const Csr &transposed, bool *done);

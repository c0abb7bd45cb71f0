#include "matrix/space.h"

#include "base/machine.h"
#include "base/memory.h"

#include <inttypes.h>

static Error *host_copy(void *to, const void *from, size_t bytes) {
    memory_copy(to, from, bytes);
    return NULL;
}

static Error *host_wait(void) {
    return NULL;
}

const Space host_space = {
    .offset_size = sizeof(int64_t),
    .index_size = sizeof(int32_t),
    .allocate = memory_allocate,
    .release = free,
    .copy = host_copy,
    .wait = host_wait,
    .available_bytes = machine_memory,
};

// Large enough that a copy's latency is lost in it, and small enough to be pinned in 1.5 ms.
enum { CHUNK_BYTES = 4 << 20 };

static size_t chunk_length(size_t bytes, size_t at) {
    return bytes - at < CHUNK_BYTES ? bytes - at : CHUNK_BYTES;
}

static int chunk_slot(size_t at) {
    return COPY_SLOT + (int)(at / CHUNK_BYTES % 2);
}

// The cores fill one slot while the device empties the other.
static Error *upload(const PinnedRing *ring, char *to, const char *from, size_t bytes) {
    for (size_t at = 0; at < bytes; at += CHUNK_BYTES) {
        char *slot = NULL;
        TRY(ring->acquire(chunk_slot(at), CHUNK_BYTES, &slot));
        memory_copy(slot, from + at, chunk_length(bytes, at));
        TRY(ring->queue_copy(chunk_slot(at), to + at, slot, chunk_length(bytes, at)));
    }
    return NULL;
}

static Error *download(const PinnedRing *ring, char *to, const char *from, size_t bytes) {
    for (size_t at = 0; at < bytes + CHUNK_BYTES; at += CHUNK_BYTES) {
        char *slot = NULL;
        if (at < bytes) {
            TRY(ring->acquire(chunk_slot(at), CHUNK_BYTES, &slot));
            TRY(ring->queue_copy(chunk_slot(at), slot, from + at, chunk_length(bytes, at)));
        }
        if (at) {
            const size_t arrived = at - CHUNK_BYTES;
            TRY(ring->acquire(chunk_slot(arrived), CHUNK_BYTES, &slot));
            memory_copy(to + arrived, slot, chunk_length(bytes, arrived));
        }
    }
    return NULL;
}

Error *space_copy(const Space *to_space, void *to, const Space *from_space, const void *from,
                  size_t bytes) {
    const Space *copier = to_space == &host_space ? from_space : to_space;
    if (copier->ring && bytes >= PINNED_FROM_BYTES)
        return (copier == to_space ? upload : download)(copier->ring, to, from, bytes);
    return bytes ? copier->copy(to, from, bytes) : NULL;
}

static void change_width(Indices to, Indices from, int64_t count) {
#pragma omp parallel for if (count > PARALLEL_MINIMUM)
    for (int64_t i = 0; i < count; i++) {
        if (to.size == sizeof(int64_t))
            ((int64_t *)to.data)[i] = ((const int32_t *)from.data)[i];
        else
            ((int32_t *)to.data)[i] = (int32_t)((const int64_t *)from.data)[i];
    }
}

Error *indices_copy(Indices to, Indices from, int64_t count) {
    if (to.size == from.size)
        return space_copy(to.space, to.data, from.space, from.data, (size_t)count * to.size);
    const bool outward = from.space == &host_space;
    const size_t size = outward ? to.size : from.size;
    SCOPED_MEMORY void *staging = NULL;
    TRY(memory_allocate(&staging, count, size));
    const Indices staged = {&host_space, staging, size};
    if (outward) {
        change_width(staged, from, count);
        return indices_copy(to, staged, count);
    }
    TRY(indices_copy(staged, from, count));
    change_width(to, staged, count);
    return NULL;
}

Error *space_check_entries(const Space *space, int64_t entries) {
    if (space->offset_size < sizeof(int64_t) && entries > INT32_MAX)
        return error_advise(ADVICE_WIDE_INDICES,
                            error_new(ERROR_MACHINE,
                                      "%" PRId64 " entries are too many for 32-bit indices",
                                      entries));
    return NULL;
}

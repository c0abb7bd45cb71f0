// A place where arrays live: the host, or a device.
#pragma once

#include "base/basics.h"
#include "base/error.h"

// A small ring of pinned buffers on the host, through which a device copies at its full speed and
// while the host does other work.
typedef struct {
    // Waits for the copies that were queued with a slot, and gives its memory, of at least this
    // size.
    Error *(*acquire)(int slot, size_t bytes, char **memory);
    // Queues a copy between the device and that memory, after the work that is queued already.
    Error *(*queue_copy)(int slot, void *to, const void *from, size_t bytes);
} PinnedRing;

// Copies take turns with the first two slots, and the download of panels with the other two.
enum { COPY_SLOT = 0, PANEL_SLOT = 2, PINNED_SLOTS = 4 };
// Less than this does not repay pinning.
enum { PINNED_FROM_BYTES = 4 << 20 };

typedef struct Space {
    // The widths of row offsets and of indices here. They are 8 and 4, as the pointers of Csr and
    // Coo declare, everywhere but in cuSPARSE's space, which only cuSPARSE reads.
    size_t offset_size, index_size;
    Error *(*allocate)(void *pointer, int64_t count, size_t size);
    void (*release)(void *array);
    // Either side may be on the host. A copy to the host has arrived on return.
    Error *(*copy)(void *to, const void *from, size_t bytes);
    // Returns when all queued work has ended.
    Error *(*wait)(void);
    int64_t (*available_bytes)(void);
    // The most that was allocated at once since the last call. NULL, or gives NaN, where that is
    // not tracked.
    double (*take_peak_bytes)(void);
    const PinnedRing *ring;     // NULL on the host
    const struct Space *native; // the same memory with the usual widths; NULL if this has them
} Space;

extern const Space host_space;

static inline const Space *space_native(const Space *space) {
    return space->native ? space->native : space;
}

// Integers of one width in one space.
typedef struct {
    const Space *space;
    void *data;
    size_t size;
} Indices;

// Copies between two spaces, one of which is the host, changing the width where they differ.
Error *indices_copy(Indices to, Indices from, int64_t count);

// Copies between two spaces, one of which is the host.
Error *space_copy(const Space *to_space, void *to, const Space *from_space, const void *from,
                  size_t bytes);

// Refuses a count of entries that the space's offsets cannot hold.
Error *space_check_entries(const Space *space, int64_t entries);

#include "io/mapping.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { HUGE_PAGE_BYTES = 2 << 20, LEAST_BYTES = 8 * HUGE_PAGE_BYTES };
// Pages of 4 KiB would take 512.
enum { MOST_FAULTS_PER_HUGE_PAGE = 16 };

static long page_faults(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

static bool has_huge_pages(const Mapping *mapping) {
    if (madvise(mapping->bytes, mapping->size, MADV_HUGEPAGE) != 0)
        return false;
    const long before = page_faults();
    memset(mapping->bytes + HUGE_PAGE_BYTES, 0, HUGE_PAGE_BYTES);
    return page_faults() - before <= MOST_FAULTS_PER_HUGE_PAGE;
}

Mapping mapping_open(int descriptor, int64_t size) {
    if (size < LEAST_BYTES || fallocate(descriptor, 0, 0, size) != 0)
        return (Mapping){0};
    void *bytes = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    Mapping mapping = {bytes == MAP_FAILED ? NULL : bytes, (size_t)size};
    if (mapping.bytes && !has_huge_pages(&mapping))
        mapping_close(&mapping);
    return mapping;
}

void mapping_forget(const Mapping *mapping, int64_t offset, int64_t length) {
    const int64_t first = offset / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    const int64_t end = (offset + length) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    madvise(mapping->bytes + first, (size_t)(end - first), MADV_DONTNEED);
}

void mapping_close(Mapping *mapping) {
    if (mapping->bytes)
        munmap(mapping->bytes, mapping->size);
    *mapping = (Mapping){0};
}

// A new file, mapped so that all cores can fill it. The kernel lets only one thread at a time write
// to a file, but this is faster only where it gives the mapping huge pages.
#pragma once

#include "base/basics.h"

typedef struct {
    char *bytes; // NULL if the file is not mapped
    size_t size;
} Mapping;

// Reserves the disk's space first, so that no later store can fail. The file must be empty from its
// second huge page on. It is left unmapped where that would not pay.
Mapping mapping_open(int descriptor, int64_t size);
// Keeps bytes that are written from counting towards this process's memory.
void mapping_forget(const Mapping *mapping, int64_t offset, int64_t length);
void mapping_close(Mapping *mapping);

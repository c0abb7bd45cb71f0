// What this process may use of the machine, and its clock.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Several ranks may run on one node.
typedef struct {
    int place;   // of this one among them, from 0
    int sharers; // of its cores, itself included
    int ranks;   // on the node
} MachineShare;

MachineShare machine_share(void);
// Child processes inherit it.
void machine_set_share(MachineShare share);

// This process's share of the cores in the affinity mask, capped by the cgroup's quota.
int machine_cores(void);

// Bytes of physical memory, capped by the cgroup's limit.
int64_t machine_memory(void);

// The processor's name, as the kernel gives it.
void machine_describe_processor(char *text, size_t size);

// Seconds on a monotonic clock.
double machine_seconds(void);

// The triangular solves' tuning numbers. "Estimate", "Limit" and "Derived" are explained in
// primitives/tuning.cuh.
#pragma once

// The sync-free solve. The first three decide the order of summation, and so the last bits of x.

// A lane waits on so many values of x at a time. A batch is that many for each lane of a team.
// Estimate.
constexpr int DEPENDENCIES_PER_LANE = 4;
// A team is sized so that a row of so many quarters of the mean length is still one batch.
// Estimate.
constexpr int BATCH_QUARTERS_OF_MEAN = 5;
// A row with more batches than this gets a whole warp. Estimate.
constexpr int LONG_ROW_BATCHES = 4;
// Estimate.
constexpr int SOLVE_THREADS = 128;
// How far along its chain a team prefetches. Estimate.
constexpr int PREFETCH_ROWS = 4;
// A warp backs off after so many polls in which no team could go on. Estimate.
constexpr int POLLS_BEFORE_BACKOFF = 4;

// The scheduled solve. "Swept" means timed in double precision on an H100, on 18 structures.

// The block that takes a section. Swept from 256 to 1,024: more warps help wide levels, but their
// polling slows narrow ones by up to a quarter.
constexpr int SECTION_THREADS = 512;
// The blocks that take tasks and must fit on a multiprocessor, which caps a thread's registers
// at 64. Estimate.
constexpr int TASK_BLOCKS_PER_SM = 8;
// Swept: 128 is as good, and 2,048 up to 40% slower on small matrices.
constexpr int LEAST_SECTION_ROWS = 512;
// A warp polls all that it waits for so many times before it watches one value. Swept: never
// watching is up to six times slower without sections, and sleeping gains nothing.
constexpr int EAGER_POLLS = 4;

// Jacobi sweeps

// The host queues so many sweeps before it reads their records, and then twice as many each time,
// up to the second number. Estimates.
constexpr int JACOBI_FIRST_QUEUED = 16, JACOBI_MOST_QUEUED = 128;
// The shared memory in which a warp stages its rows' sums. Derived: it holds all 256 rows that a
// warp can have where a sum takes 16 bytes. In type z it holds half, since all would take a block
// past the 48 KiB that static arrays may have.
constexpr int JACOBI_STAGED_BYTES = 4096;

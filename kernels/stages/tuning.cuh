// The stages' tuning numbers. They do not change the result.
#pragma once

// A block of the sum, and the steps that each thread takes along the merge path. Swept in double
// precision on an H100, on 18 structures: 128 and 512 threads, and 5 to 15 steps, are 7 to 18%
// slower. An odd number of steps spreads the threads over the banks.
constexpr int ADD_THREADS = 256, ADD_STEPS = 11;
// The blocks that must fit on a multiprocessor, which caps a thread's registers at 80. With two,
// the sum is 15% slower.
constexpr int ADD_BLOCKS_PER_SM = 3;

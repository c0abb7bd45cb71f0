// The two direct solves. Each is given a word on the device for its blocks' tickets.
#pragma once

#include "trsv/schedule.cuh"

// For one column.
Error *solve_by_chains(const Chains &chains, unsigned *tickets, const Dense &b, const Dense &x);
// Gives each row its level, from 1.
Error *find_levels(const Chains &chains, unsigned *tickets, unsigned *levels);

Error *solve_by_schedule(const Schedule &schedule, unsigned *tickets, const Dense &b,
                         const Dense &x);

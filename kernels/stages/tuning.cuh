// The stages' tuning numbers.
#pragma once

#ifndef ADD_T
#define ADD_T 256
#define ADD_S 11
#endif
constexpr int ADD_THREADS = ADD_T, ADD_STEPS = ADD_S;

// Parsers for the values of options. Each stores into a field of the type that its comment names.
#pragma once

#include "base/error.h"

enum { TYPE_EACH = -2 };
enum { NARROWEST = 8, WIDEST = 8192 }; // of a picture

enum { MOST_LIBRARIES = 8 };

typedef struct {
    const char *files[MOST_LIBRARIES];
    int count;
} Libraries;

// `choices` is the option's list of them, between bars, where it has one.
typedef Error *ValueParser(const char *text, const char *choices, void *field);

ValueParser parse_flag;            // bool
ValueParser parse_text;            // const char *
ValueParser parse_count;           // int, from 1
ValueParser parse_natural;         // int, from 0
ValueParser parse_threads;         // int
ValueParser parse_width;           // int
ValueParser parse_quantity;        // int64_t, such as 1500000, 1.5e6 or 1.5M
ValueParser parse_seed;            // uint64_t
ValueParser parse_size;            // int64_t bytes, such as 512M
ValueParser parse_positive;        // double
ValueParser parse_real;            // double, not NaN
ValueParser parse_tolerance;       // double, from 0
ValueParser parse_scalar;          // ComplexDouble
ValueParser parse_choice;          // int or an enum: the place among the choices
ValueParser parse_backend;         // const Backend *
ValueParser parse_type;            // int, a ValueType or TYPE_EACH
ValueParser parse_order;           // bool, true for the second choice
ValueParser parse_listed_number;   // int
ValueParser parse_optional_choice; // an enum whose 0 is for none of them
ValueParser parse_format;          // const Format *
ValueParser parse_shape;           // Dialect
ValueParser parse_library;         // Libraries, which gains one

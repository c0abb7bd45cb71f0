// A report that is printed into memory and then delivered like any other result.
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char *text;
    size_t length;
} Page;

Error *page_open(Page *page);
// Makes `text` and `length` whole.
Error *page_finish(Page *page);
// `path` is NULL for standard output.
Error *page_deliver(Page *page, const char *path);
void page_close(Page *page);

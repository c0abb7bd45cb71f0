#include "output/page.h"

#include "io/sink.h"

#include <stdlib.h>

static Error *no_room(void) {
    return error_new(ERROR_MACHINE, "out of memory for the report");
}

Error *page_open(Page *page) {
    page->stream = open_memstream(&page->text, &page->length);
    return page->stream ? NULL : no_room();
}

Error *page_finish(Page *page) {
    return fflush(page->stream) != 0 || ferror(page->stream) ? no_room() : NULL;
}

Error *page_deliver(Page *page, const char *path) {
    TRY(page_finish(page));
    SCOPED(sink_close) Sink *sink = NULL;
    TRY(sink_open(path, &sink));
    TRY(sink_write(sink, page->text, page->length));
    return sink_commit(sink);
}

void page_close(Page *page) {
    if (page->stream)
        fclose(page->stream);
    free(page->text);
}

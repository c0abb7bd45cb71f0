#include "cluster/product.h"

#include "base/checksum.h"
#include "cluster/gather.h"
#include "cluster/share.h"
#include "cluster/shared_file.h"
#include "io/source.h"
#include "ops/spgemm/spgemm.h"

typedef struct {
    Trial trial;
    Share share;
    Panels panels;
    int64_t nnz;     // in this rank's rows
    bool is_spooled; // they had to be computed to be counted
    Spool spool;
    int32_t written_rows;
    Buffer bytes;  // of this round: text, or else packed panels
    Writer writer; // of the text or, on the first rank, of a whole binary file
} Part;

static void part_free(Part *part) {
    writer_close(&part->writer);
    buffer_free(&part->bytes);
    spool_free(&part->spool);
    panels_close(&part->panels);
    share_free(&part->share);
    trial_close(&part->trial);
}

static Error *check_usage(const Settings *settings, const Request *request) {
    for (int role = 0; role < INPUT_ROLES; role++)
        if (request->files[role] && source_is_stream(request->files[role]))
            return error_new(ERROR_USAGE, "%s: every rank reads the inputs, so none may be a pipe",
                             input_name(request->files[role]));
    if (settings->backend && !backend_supports(settings->backend, FEATURE_RANKS))
        return error_advise(
            ADVICE_OWN_BACKENDS,
            error_new(ERROR_USAGE,
                      "cuSPARSE computes only a whole product, which ranks cannot share"));
    return NULL;
}

static Error *count_part(const Settings *settings, const Request *request, Part *part) {
    SCOPED(warm_up_end) WarmUp warm_up = warm_up_begin(settings, (Cost){0});
    TRY(trial_open(&spgemm_operation, settings, request, &part->trial));
    const SpgemmProblem *problem = part->trial.state;
    TRY(share_take(&problem->product, ranks(), settings->memory, &part->share));
    warm_up_end(&warm_up);
    TRY(spgemm_begin(&part->trial, &part->share.product, ranks().count, &part->panels));
    if ((part->nnz = panels_known_count(&part->panels)) != COUNT_UNKNOWN)
        return NULL;
    part->nnz = 0;
    part->is_spooled = true;
    part->spool = spool_begin(settings->output, settings->memory);
    return panels_stream(&part->panels, part->share.a.row_count,
                         (PanelConsumer){request->count_only ? NULL : spool_add, &part->spool, 0,
                                         settings->observer->progress},
                         &part->nnz);
}

// One name may be another file on another node.
static Error *check_same_product(const Part *part) {
    const Operands *operands = &((const SpgemmProblem *)part->trial.state)->operands;
    uint64_t own = 0;
    for (int i = 0; i < ROLES && operands->loaded[i].matrix.space; i++) {
        const Csr *matrix = &operands->loaded[i].matrix;
        const size_t nnz = (size_t)matrix->nnz;
        own =
            checksum_add(own, matrix->offsets, (matrix->row_count + 1U) * sizeof *matrix->offsets);
        own = checksum_add(own, matrix->columns, nnz * sizeof *matrix->columns);
        own = checksum_add(own, matrix->values, nnz * type_size(matrix->type));
    }
    uint64_t first = own;
    ranks_broadcast(0, &first, sizeof first);
    if (first != own)
        return error_new(ERROR_INPUT, "the inputs are not those that rank 0 read");
    return NULL;
}

static Error *write_count(const Part *part, int64_t nnz) {
    SCOPED(sink_close) Sink *sink = NULL;
    TRY(sink_open(part->trial.settings->output, &sink));
    TRY(spgemm_report_count(&part->trial, nnz, sink));
    return sink_commit(sink);
}

// The rank's own rows are numbered one after another, and a round's are shifted to their places.
static Error *visit_round(Part *part, int64_t round, PanelVisitor *visit, void *context) {
    const int32_t *rows = share_panel(&part->share, ranks(), round);
    const int32_t start = part->written_rows, end = part->written_rows += rows[1] - rows[0];
    const PanelConsumer consumer = {visit, context, rows[0] - start,
                                    part->trial.settings->observer->progress};
    SCOPED(sink_return_core) const int threads = sink_borrow_core();
    if (part->is_spooled)
        return spool_replay(&part->spool, end, consumer.shift, visit, context);
    return panels_stream(&part->panels, end, consumer, &(int64_t){0});
}

// Appends what the ranks have printed, unless any of them failed to.
static Error *end_round(Part *part, Error *error, SharedFile *file) {
    TRY(ranks_agree(error ? error : sink_flush(part->writer.to.sink)));
    const Span text = {part->bytes.bytes, part->bytes.length};
    part->bytes.length = 0;
    return shared_file_append(file, text);
}

// Every rank prints rows in the same way, and the first the header too.
static Error *begin_text(Part *part, const Format *format, Destination to) {
    Writer *writer = &part->writer;
    writer->to = to;
    TRY(writer_open_part(format, &part->bytes, writer));
    return ranks().own == 0 ? format->write_header(&writer->to) : NULL;
}

static Error *write_text(Part *part, const Format *format, Destination to, SharedFile *file) {
    TRY(end_round(part, begin_text(part, format, to), file));
    for (int64_t round = 0; round < part->share.rounds; round++)
        TRY(end_round(part, visit_round(part, round, writer_add_rows, &part->writer), file));
    return shared_file_commit(file);
}

// There is nothing to print, so the first rank can take all the rows and write them alone.
static Error *write_binary(Part *part, Destination to) {
    const bool first = ranks().own == 0;
    Writer *writer = &part->writer;
    TRY(ranks_agree(first ? writer_begin(writer, &to.header, to.numbering) : NULL));
    for (int64_t round = 0; round < part->share.rounds; round++) {
        TRY(ranks_agree(visit_round(part, round, gather_add, &part->bytes)));
        TRY(gather_panels(&part->bytes, writer_add_rows, writer));
    }
    return ranks_agree(first ? writer_commit(writer) : NULL);
}

Error *cluster_spgemm(const Settings *settings, const Request *request) {
    const bool first = ranks().own == 0;
    const Format *format = format_of_output(settings->format, settings->output);
    SCOPED(shared_file_close) SharedFile file = {0};
    SCOPED(part_free) Part part = {.writer.to.memory = settings->memory};
    TRY(ranks_agree(check_usage(settings, request)));
    if (!request->count_only)
        TRY(format->is_text
                ? shared_file_open(settings->output, &file)
                : ranks_agree(first ? writer_open(settings->output, format, &part.writer) : NULL));
    TRY(ranks_agree(count_part(settings, request, &part)));
    TRY(ranks_agree(check_same_product(&part)));
    const int64_t nnz = ranks_sum(part.nnz);
    if (request->count_only)
        return ranks_agree(first ? write_count(&part, nnz) : NULL);

    TRY(ranks_agree(spgemm_report_count(&part.trial, nnz, NULL)));
    const Destination to = spgemm_destination(&part.trial, nnz);
    TRY(format->is_text ? write_text(&part, format, to, &file) : write_binary(&part, to));
    spgemm_report_time(&part.trial, &part.panels);
    settings->observer->phase_ended("write");
    return NULL;
}

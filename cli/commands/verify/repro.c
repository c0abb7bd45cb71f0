#include "commands/verify/repro.h"

#include "output/verdict.h"

#include <inttypes.h>

enum { MOST_EMBEDDED_ENTRIES = 200 };

#define EMBED(symbol, path)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ":\n.incbin \"" path ".inc\"\n.byte 0\n.popsection"); \
    extern const char(symbol)[] __attribute__((visibility("hidden")))

// An operation's part is the back end's own calls, and a main function that checks them.
#define EMBED_CALLS(name) EMBED(calls_##name, "src/backend/cusparse/calls/" #name)
#define EMBED_TEXT(name) EMBED(text_##name, "cli/commands/verify/repro/" #name)
#define OPERATIONS(X) X(spgemm) X(spmv) X(add) X(sort) X(transpose) X(trsv)
#define EMBED_PART(name)                                                                           \
    EMBED_CALLS(name);                                                                             \
    EMBED_TEXT(name);
#define LIST_PART(name) {#name, calls_##name, text_##name},

EMBED_TEXT(headers);
EMBED_TEXT(prelude);
EMBED_CALLS(optional);
EMBED_CALLS(common);
EMBED_CALLS(dense);
EMBED_TEXT(harness);
EMBED_TEXT(dense);
EMBED_TEXT(sparse_result);
OPERATIONS(EMBED_PART)

static const struct { const char *name, *calls, *main; } parts[] = {OPERATIONS(LIST_PART)};

static void print_entries(FILE *out, const Coo *matrix) {
    fprintf(out, "    \"%%%%MatrixMarket matrix coordinate %s general\\n\" \\\n",
            field_name(field_of_type(matrix->type)));
    fprintf(out, "    \"%d %d %" PRId64 "\\n\"", matrix->row_count, matrix->column_count,
            matrix->nnz);
    for (int64_t i = 0; i < matrix->nnz; i++) {
        const ComplexDouble value = value_get(matrix->values, matrix->type, i);
        fprintf(out, " \\\n    \"%d %d", matrix->rows[i] + 1, matrix->columns[i] + 1);
        for (int part = 0; matrix->type != TYPE_PATTERN && part <= type_is_complex(matrix->type);
             part++) {
            fputc(' ', out);
            fputs(value_text(&(Value){.d = part ? value.im : value.re}, TYPE_D).text, out);
        }
        fputs("\\n\"", out);
    }
}

static void print_input(FILE *out, const Repro *repro, int role, const char *macro) {
    const int index = repro->test_case->of_role[role];
    fprintf(out, "#define %s ", macro);
    if (index < 0) {
        fputs("NULL", out);
    } else if (repro->test_case->matrices[index].coo.nnz > MOST_EMBEDDED_ENTRIES) {
        fprintf(out, "\"%s\"", repro->names[role]);
    } else {
        fputs("\\\n", out);
        print_entries(out, &repro->test_case->matrices[index].coo);
    }
    fputc('\n', out);
}

bool repro_is_possible(const Operation *operation, const Request *request) {
    bool has_part = false;
    for (int i = 0; i < LENGTH(parts); i++)
        has_part |= strcmp(parts[i].name, operation->name) == 0;
    return has_part && request->steps <= 1;
}

static void print_scalar(FILE *out, const char *macro, ComplexDouble scalar) {
    fprintf(out, "#define %s %s", macro, value_text(&(Value){.d = scalar.re}, TYPE_D).text);
    fprintf(out, ", %s\n", value_text(&(Value){.d = scalar.im}, TYPE_D).text);
}

static void print_source(FILE *out, const Operation *operation) {
    const bool is_binary = operation->operands[1].role == ROLE_B;
    const bool has_dense = is_binary && operation->operands[1].form == AS_DENSE;
    fprintf(out, "\n%s\n%s\n%s\n", text_headers, calls_optional, text_prelude);
    fprintf(out, "%s\n%s\n", calls_common, calls_transpose); // any op() needs the second
    for (int i = 0; i < LENGTH(parts); i++)
        if (strcmp(parts[i].name, operation->name) == 0)
            fprintf(out, "%s\n%s\n%s\n%s\n%s", has_dense ? calls_dense : "",
                    parts[i].calls == calls_transpose ? "" : parts[i].calls, text_harness,
                    has_dense   ? text_dense
                    : is_binary ? text_sparse_result
                                : "",
                    parts[i].main);
}

void repro_print(FILE *out, const Repro *repro) {
    const Settings *settings = &repro->options->settings;
    const Request *request = &repro->options->request;
    const char *algorithm = repro->algorithm ? repro->algorithm : settings->algorithm;
    fprintf(
        out,
        "// Runs cuSPARSE's %s and checks its answer. Exits with 0 if that is right, 1 if it is\n"
        "// wrong or a call fails, and 2 if the program cannot start.\n"
        "//\n//     nvcc repro.c -lcusparse -o repro && ./repro\n\n",
        repro->operation->name);
    fprintf(out, "#define SINGLE %d\n#define COMPLEX %d\n#define INDEX_BITS %d\n",
            type_is_single(repro->type), type_is_complex(repro->type),
            settings->backend_settings.index_bits);
    fprintf(out, "#define ALGORITHM \"%s\"\n", algorithm ? algorithm : "");
    fprintf(out, "#define USE_COO %d\n#define USE_CSC %d\n#define AS_IS %d\n#define BY_COLUMN %d\n",
            settings->storage == STORAGE_COO, settings->storage == STORAGE_CSC, request->as_is,
            request->by_column);
    print_scalar(out, "ALPHA", request->scalars.alpha);
    print_scalar(out, "BETA", request->scalars.beta);
    fprintf(out, "#define OP_A '%c'\n#define OP_B '%c'\n",
            request->conjugate ? 'h' : "nth"[request->op_a], "nth"[request->op_b]);
    fprintf(out, "#define LOWER %d\n#define UPPER %d\n#define UNIT_DIAGONAL %d\n",
            request->selection.lower, request->selection.upper, request->unit_diagonal);
    fputs("\n// Each input is Matrix Market text, or the name of a file in the working folder.\n",
          out);
    print_input(out, repro, ROLE_A, "INPUT_A");
    print_input(out, repro, ROLE_B, "INPUT_B");
    print_source(out, repro->operation);
}

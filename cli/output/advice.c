#include "output/advice.h"

static const char *const texts[] = {
    [ADVICE_TRANSPOSE_OPERAND] = "--op-a t or --op-b t transposes an operand",
    [ADVICE_OWN_KERNELS] = "use --backend gpu",
    [ADVICE_OWN_BACKENDS] = "use --backend gpu or --backend cpu",
    [ADVICE_MORE_SWEEPS] = "raise --max-iter, or use --method direct",
    [ADVICE_COMPLEX_TYPE] = "use --type c or --type z",
    [ADVICE_COMPLEX_SYSTEM] = "use --type z",
    [ADVICE_ROUNDED_RESULT] = "use --type d for a rounded result",
    [ADVICE_ROUNDED_INPUT] = "--type d rounds it",
    [ADVICE_UNIT_DIAGONAL] = "--unit-diagonal takes the diagonal to be ones",
    [ADVICE_CHOOSE_TRIANGLE] = "choose --lower or --upper",
    [ADVICE_NARROW_INDICES] = "leave out --index 64",
    [ADVICE_WIDE_INDICES] = "try --index 64",
    [ADVICE_ZERO_BASED] = "spgpu convert --zero-based reads a file whose indices start at 0",
    [ADVICE_TRIPLETS] = "spgpu convert --triplets reads a file that has no header",
    [ADVICE_RECOUNT] = "if lines were removed on purpose, spgpu convert --triplets counts anew",
    [ADVICE_BATCH] = "spgpu batch runs a command on each matrix in a folder",
    [ADVICE_OTHER_ALGORITHM] = "another --alg, --format or --cusparse may work",
};

Error *error_with_advice(Error *error) {
    if (!error || error->advice == ADVICE_NONE)
        return error;
    return error_first(error_new(error->kind, "%s; %s", error->message, texts[error->advice]),
                       error);
}

// Errors as values: a function that can fail returns NULL, or an Error that the caller owns.
#pragma once

// The values are the program's exit codes.
typedef enum {
    ERROR_DIFFERENCE = 1,
    ERROR_USAGE = 2,
    ERROR_INPUT = 3,
    ERROR_NO_ANSWER = 4,
    ERROR_MACHINE = 5,
} ErrorKind;

// What the user could do about an error. The command line has the words for each.
typedef enum {
    ADVICE_NONE,
    ADVICE_TRANSPOSE_OPERAND,
    ADVICE_OWN_KERNELS,
    ADVICE_OWN_BACKENDS,
    ADVICE_MORE_SWEEPS,
    ADVICE_COMPLEX_TYPE,
    ADVICE_COMPLEX_SYSTEM,
    ADVICE_ROUNDED_RESULT,
    ADVICE_ROUNDED_INPUT,
    ADVICE_UNIT_DIAGONAL,
    ADVICE_CHOOSE_TRIANGLE,
    ADVICE_NARROW_INDICES,
    ADVICE_WIDE_INDICES,
    ADVICE_ZERO_BASED,
    ADVICE_TRIPLETS,
    ADVICE_RECOUNT,
    ADVICE_BATCH,
    ADVICE_OTHER_ALGORITHM, // the library under test lacks this one, which is no fault
} Advice;

typedef struct Error {
    ErrorKind kind;
    char *message;
    Advice advice;
} Error;

__attribute__((format(printf, 2, 3), returns_nonnull, warn_unused_result)) Error *
error_new(ErrorKind kind, const char *format, ...);

// Puts the formatted text before the message. NULL passes through.
__attribute__((format(printf, 2, 3), warn_unused_result)) Error *
error_prefix(Error *error, const char *format, ...);

// Returns the error, which must not be NULL.
__attribute__((returns_nonnull)) Error *error_advise(Advice advice, Error *error);

// Returns the earlier of two possible errors and frees the other.
Error *error_first(Error *earlier, Error *later);

// Keeps the first error that any thread of a parallel region meets.
void error_note(Error **first, Error *error);

// NULL passes through both. The first leaves NULL in the error's place.
Error *error_take(Error **error);
Error *error_copy(const Error *error);

void error_free(Error *error);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        Error *const try_error = (call);                                                           \
        if (try_error)                                                                             \
            return try_error;                                                                      \
    } while (0)

// Runs release(&variable) on every way out of the scope, so that TRY cannot leak.
#define SCOPED(release) __attribute__((cleanup(release), unused))

#include "output/messages.h"

#include "base/machine.h"
#include "output/advice.h"
#include "output/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static const double QUIET_SECONDS = 1, PROGRESS_INTERVAL = 0.1;

static struct {
    bool verbose, quiet, muted, shows_progress, progress_on_screen, parent_shows_progress;
    double phase_start, next_progress;
    struct {
        double seconds;
        int64_t done, total;
    } first_seen; // of the task in progress
} state;

static void clear_progress(void) {
    if (state.progress_on_screen)
        fputs("\r\033[K", stderr);
    state.progress_on_screen = false;
}

static void print_line(const char *kind, char *text) {
    make_printable(text);
    state.progress_on_screen |= state.parent_shows_progress;
    clear_progress();
    fprintf(stderr, "spgpu: %s%s\n", kind, text);
}

#define PRINT_FORMATTED(kind, format)                                                              \
    do {                                                                                           \
        va_list arguments;                                                                         \
        char *text = NULL;                                                                         \
        va_start(arguments, format);                                                               \
        if (vasprintf(&text, format, arguments) >= 0) {                                            \
            print_line(kind, text);                                                                \
            free(text);                                                                            \
        }                                                                                          \
        va_end(arguments);                                                                         \
    } while (0)

__attribute__((format(printf, 1, 2))) static void warn(const char *format, ...) {
    if (!state.quiet && !state.muted)
        PRINT_FORMATTED("warning: ", format);
}

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...) {
    if (state.verbose)
        PRINT_FORMATTED("", format);
}

static void phase_ended(const char *name) {
    const double now = machine_seconds();
    clear_progress();
    note("%s: %.3f s", name, now - state.phase_start);
    state.phase_start = now;
    state.first_seen.total = 0;
}

static void phase_took(const char *name, double seconds) {
    note("%s: %.3f s", name, seconds);
    state.phase_start += seconds;
}

static bool is_verbose(void) {
    return state.verbose;
}

static void print_time_left(double seconds) {
    if (seconds < 100)
        fprintf(stderr, ", about %.0f s left", ceil(seconds));
    else
        fprintf(stderr, seconds < 6000 ? ", about %.0f min left" : ", about %.1f h left",
                seconds / (seconds < 6000 ? 60 : 3600));
}

// A task is taken to go on at the rate that it has had since it was first seen.
static void progress(const char *task, int64_t done, int64_t total) {
    if (!state.shows_progress || total <= 0)
        return;
    const double now = machine_seconds();
    if (total != state.first_seen.total || done < state.first_seen.done)
        state.first_seen = (__typeof__(state.first_seen)){now, done, total};
    if (now < state.next_progress)
        return;
    state.next_progress = now + PROGRESS_INTERVAL;
    state.progress_on_screen = true;
    fprintf(stderr, "\r\033[Kspgpu: %s %.0f%%", task, 100.0 * (double)done / (double)total);
    if (done > state.first_seen.done)
        print_time_left((now - state.first_seen.seconds) * (double)(total - done) /
                        (double)(done - state.first_seen.done));
}

const Observer *messages_begin(bool verbose, bool quiet) {
    static const Observer observer = {warn, note, phase_ended, phase_took, progress, is_verbose};
    state.verbose = verbose;
    state.quiet = quiet;
    state.muted = false;
    state.shows_progress = !quiet && !state.parent_shows_progress && isatty(STDERR_FILENO);
    state.phase_start = machine_seconds();
    state.next_progress = state.phase_start + QUIET_SECONDS;
    return &observer;
}

void message_line(const char *format, ...) {
    PRINT_FORMATTED("", format);
}

void messages_hide_progress(void) {
    state.shows_progress = false;
}

void messages_leave_progress_to_parent(void) {
    state.parent_shows_progress = isatty(STDERR_FILENO);
}

void messages_mute_warnings(bool muted) {
    state.muted = muted;
}

int messages_end(Error *error) {
    struct rusage own = {0}, child = {0};
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &child);
    note("peak memory: %ld MiB", (long)larger(own.ru_maxrss, child.ru_maxrss) >> 10);
    clear_progress();
    if (!error)
        return EXIT_SUCCESS;
    error = error_with_advice(error);
    const int code = (int)error->kind;
    print_line("", error->message);
    error_free(error);
    return code;
}

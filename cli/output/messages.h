// Everything that goes to standard error.
#pragma once

#include "backend/settings.h"

const Observer *messages_begin(bool verbose, bool quiet);

// Stops or resumes warnings, for work that would repeat them.
void messages_mute_warnings(bool muted);

// A line that -q does not silence.
__attribute__((format(printf, 1, 2))) void message_line(const char *format, ...);

void messages_hide_progress(void);
// For a process whose parent shows the progress.
void messages_leave_progress_to_parent(void);

// Prints and frees the error, if there is one, and returns the exit code.
int messages_end(Error *error);

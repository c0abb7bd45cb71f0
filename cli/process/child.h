// A second process, which runs command lines for this one, because a CUDA fault spoils the whole
// of the process that it happens in. It is this program again. A process has at most one.
#pragma once

#include "base/basics.h"
#include "base/error.h"
#include "base/trace.h"

#include <limits.h>
#include <sys/types.h>

enum { MOST_COMMAND_BYTES = 64 << 10 };

typedef enum { CHILD_NONE, CHILD_JOBS, CHILD_CHECKS, CHILD_TIMINGS } ChildRole;

// What the child sends when a command line has run.
typedef struct {
    int exit;
    char message[2 * PATH_MAX];
} CommandEnd;

// What a child that runs jobs sends before an output takes its name. It then waits for one byte.
typedef struct {
    char name[PATH_MAX], temporary_path[PATH_MAX];
} CommitRequest;

_Static_assert(sizeof(CommitRequest) != sizeof(CommandEnd), "messages are told apart by length");

// Starts this program again, with the descriptors that are listed before a -1 left open. Returns an
// errno, or 0.
int spawn_self(char *const *arguments, const int *kept, pid_t *process);

// Takes over the error, which may be NULL.
CommandEnd command_end_of(Error *error);

// Starts the child unless it is running, and gives it the command line.
Error *child_begin_command(ChildRole role, char *const *arguments);

// Whether a message, or the child's death, comes within the time, which may be INFINITY.
bool child_has_news(double seconds);

// Says how a child ended that gave no answer, and returns the signal, or 0. Call child_stop next.
int child_describe_death(char *text, size_t size);
const Trace *child_trace(void);

// Lets a child that is idle exit.
void child_dismiss(void);
// Kills it, and returns the process id that it had.
int child_stop(void);
// Lets the child remove its unfinished files, and waits for it. Safe in a signal handler.
void child_terminate(void);

// These go to the child or, if there is none, the parent. A message's length is 0 if that side has
// gone.
void child_send(const void *message, size_t length);
size_t child_receive(void *message, size_t room);

// The child's side: whether this process is one, at its start; what it is for; and its loop.
bool child_is_this_process(void);
ChildRole child_role(void);
// A parent that stops its child waits a few seconds for all holders of this socket to close it.
int child_socket_to_parent(void);
Error *child_serve(Error *(*run)(char **arguments));

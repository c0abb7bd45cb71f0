#include "process/guard.h"

#include "base/environment.h"
#include "base/files.h"
#include "base/machine.h"
#include "process/child.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// The guard's first argument. Its socket, the held descriptor and the command line follow.
static const char NAME[] = "spgpu-guard";

enum { OPEN_FOLDERS = 16 };

// The guard's first message.
typedef struct {
    int error;
    char paths[PROGRAM_FILES][PATH_MAX];
} Greeting;

static Error *guard_failure(int cause) {
    return error_new(ERROR_MACHINE, "cannot prepare to run the program: %s", strerror(cause));
}

Error *guard_start(const char *command_line, int held, Guard *guard) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return guard_failure(errno);
    char numbers[32];
    snprintf(numbers, sizeof numbers, "%d %d", ends[1], held);
    const int failure = spawn_self((char *[]){(char *)NAME, numbers, (char *)command_line, NULL},
                                   (int[]){ends[1], held, -1}, &guard->process);
    close(ends[1]);
    guard->socket = ends[0];
    Greeting greeting = {failure ? failure : EPIPE};
    if (!failure)
        TEMP_FAILURE_RETRY(recv(guard->socket, &greeting, sizeof greeting, 0));
    memcpy(guard->paths, greeting.paths, sizeof guard->paths);
    if (!greeting.error)
        return NULL;
    guard_stop(guard);
    return error_prefix(guard_failure(greeting.error), "%s: ", temporary_folder());
}

Error *guard_run(const Guard *guard, ProgramEnd *end) {
    send(guard->socket, "", 1, MSG_NOSIGNAL);
    const ssize_t length = TEMP_FAILURE_RETRY(recv(guard->socket, end, sizeof *end, 0));
    return length == sizeof *end ? NULL : guard_failure(EPIPE);
}

void guard_stop(Guard *guard) {
    if (guard->socket > 0)
        close(guard->socket);
    if (guard->process)
        waitpid(guard->process, NULL, 0);
    *guard = (Guard){0};
}

bool guard_is_this_process(char *const *arguments) {
    return arguments[0] && strcmp(arguments[0], NAME) == 0 && arguments[1] && arguments[2];
}

// The line that the program is printing.
typedef struct {
    char text[sizeof((ProgramEnd){0}.last_line)];
    size_t length;
} Line;

static void end_line(Line *line, ProgramEnd *end) {
    static const char key[] = "time_ms ";
    char *rest = NULL;
    line->text[line->length] = '\0';
    const double told =
        strncmp(line->text, key, strlen(key)) == 0 ? strtod(line->text + strlen(key), &rest) : NAN;
    if (told >= 0 && isfinite(told) && rest > line->text + strlen(key))
        end->told_ms = told;
    else if (line->length)
        memcpy(end->last_line, line->text, sizeof line->text);
    line->length = 0;
}

// Returns false at the end of the output, or when none is waiting.
static bool read_output(int descriptor, Line *line, ProgramEnd *end) {
    char bytes[4096];
    const ssize_t length = read(descriptor, bytes, sizeof bytes);
    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] == '\n' || bytes[i] == '\r')
            end_line(line, end);
        else if (line->length + 1 < sizeof line->text)
            line->text[line->length++] = bytes[i];
    }
    return length > 0;
}

static int start_program(char *const *words, int output, pid_t *process) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    const int failure = posix_spawnp(process, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

// Descendants that left the program's group become the guard's children as their parents die.
static void end_descendants(pid_t group) {
    kill(-group, SIGKILL);
    do {
        SCOPED(close_file) FILE *children = fopen("/proc/thread-self/children", "re");
        if (!children)
            break;
        for (char number[16]; fscanf(children, "%15s", number) == 1;)
            kill((pid_t)strtol(number, NULL, 10), SIGKILL);
    } while (wait(NULL) > 0);
}

// It stops early if the other side of the socket goes.
static void await_program(pid_t process, int socket, int deaths, int output, ProgramEnd *end) {
    const double start = machine_seconds();
    struct pollfd news[] = {{socket, POLLIN}, {deaths, POLLIN}, {output, POLLIN}};
    Line line = {0};
    while (!news[0].revents && waitpid(process, &end->status, WNOHANG) == 0) {
        poll(news, LENGTH(news), -1);
        if (news[1].revents &&
            read(deaths, &(struct signalfd_siginfo){0}, sizeof(struct signalfd_siginfo)) < 0)
            break;
        if (news[2].revents && !read_output(output, &line, end))
            news[2].fd = -1;
    }
    end->seconds = machine_seconds() - start;
    end_descendants(process);
    fcntl(output, F_SETFL, O_NONBLOCK);
    while (read_output(output, &line, end))
        continue;
    end_line(&line, end);
}

static ProgramEnd run_program(char *const *words, int socket, int deaths) {
    ProgramEnd end = {.told_ms = NAN};
    int output[2];
    pid_t process = 0;
    if (pipe2(output, O_CLOEXEC) != 0)
        return (ProgramEnd){errno};
    end.start_error = start_program(words, output[1], &process);
    close(output[1]);
    if (!end.start_error)
        await_program(process, socket, deaths, output[0], &end);
    close(output[0]);
    return end;
}

static Error *make_words(const char *command_line, const Greeting *greeting, Buffer *words,
                         char ***list) {
    SCOPED(buffer_free) Buffer pattern = {0};
    TRY(program_split(command_line, &pattern));
    for (const char *next = pattern.bytes; next < pattern.bytes + pattern.length;) {
        int file = 0;
        while (file < PROGRAM_FILES &&
               strncmp(next, program_placeholders[file], strlen(program_placeholders[file])) != 0)
            file++;
        TRY(file < PROGRAM_FILES ? buffer_print(words, "%s", greeting->paths[file])
                                 : buffer_append(words, next, 1));
        next += file < PROGRAM_FILES ? strlen(program_placeholders[file]) : 1;
    }
    return buffer_split(words, list);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
                        UNUSED struct FTW *place) {
    remove(path);
    return 0;
}

// The guard must outlive the command, so it blocks all signals and leaves the command's group.
// Returns a descriptor that tells of its children's deaths.
static int detach(void) {
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, NAME);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

int guard_serve(char *const *arguments) {
    static const char *const names[PROGRAM_FILES] = {"A.mtx", "B.mtx", "out.mtx"};
    char *numbers = arguments[1], folder[PATH_MAX - sizeof "/out.mtx"];
    const int socket = (int)strtol(numbers, &numbers, 10), deaths = detach();
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    fcntl((int)strtol(numbers, NULL, 10), F_SETFD, FD_CLOEXEC);
    environment_drop_defaults();
    snprintf(folder, sizeof folder, "%s/spgpu-XXXXXX", temporary_folder());
    const bool has_folder = deaths >= 0 && mkdtemp(folder);
    Greeting greeting = {has_folder ? 0 : errno};
    for (int file = 0; file < PROGRAM_FILES; file++)
        snprintf(greeting.paths[file], PATH_MAX, "%s/%s", folder, names[file]);
    SCOPED(buffer_free) Buffer words = {0};
    SCOPED_MEMORY char **list = NULL;
    Error *error = make_words(arguments[2], &greeting, &words, &list);
    greeting.error = error ? ENOMEM : greeting.error;
    error_free(error);
    send(socket, &greeting, sizeof greeting, MSG_NOSIGNAL);
    while (!greeting.error && recv(socket, &(char){0}, 1, 0) > 0) {
        const ProgramEnd end = run_program(list, socket, deaths);
        send(socket, &end, sizeof end, MSG_NOSIGNAL);
    }
    if (has_folder)
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    return EXIT_SUCCESS;
}

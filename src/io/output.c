#include "io/output.h"

#include "base/files.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_UNFINISHED = 4, MAX_LINKS = 40, PIPE_BYTES = 1 << 20 };

static _Atomic(const char *) unfinished[MAX_UNFINISHED];
static CommitWatcher *commit_watcher;

void output_watch_commits(CommitWatcher *watcher) {
    commit_watcher = watcher;
}

static void replace_unfinished(const char *old, const char *new) {
    for (int i = 0; i < MAX_UNFINISHED; i++) {
        const char *expected = old;
        if (atomic_compare_exchange_strong(&unfinished[i], &expected, new))
            return;
    }
}

void output_remove_unfinished(void) {
    for (int i = 0; i < MAX_UNFINISHED; i++) {
        const char *path = atomic_load(&unfinished[i]);
        if (path)
            unlink(path);
    }
}

Error *output_failure(const Output *output, const char *cause) {
    return error_new(ERROR_MACHINE, "%s: cannot write: %s", output->name, cause);
}

static Error *cannot_write(const Output *output) {
    return output_failure(output, strerror(errno));
}

// A new string: `name`, in the folder of `path`. NULL if memory ran out.
static char *beside(const char *path, const char *name) {
    const char *slash = strrchr(path, '/');
    const int folder_length = slash && name[0] != '/' ? (int)(slash - path) + 1 : 0;
    Buffer joined = {0};
    error_free(buffer_print(&joined, "%.*s%s", folder_length, path, name));
    return joined.bytes;
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
static char *follow_links(const char *path) {
    char *followed = strdup(path), target[PATH_MAX];
    for (int links = 0; followed && links < MAX_LINKS; links++) {
        const ssize_t length = readlink(followed, target, sizeof target - 1);
        if (length < 0)
            break;
        target[length] = '\0';
        char *next = beside(followed, target);
        free(followed);
        followed = next;
    }
    return followed;
}

static char *temporary_path(const char *final_path, int process, unsigned attempt) {
    char name[64];
    snprintf(name, sizeof name, ".spgpu-%d-%u.part", process, attempt);
    return beside(final_path, name);
}

void output_remove_left_by(int process, const char *path) {
    SCOPED_MEMORY char *final_path = follow_links(path);
    for (unsigned attempt = 0; final_path && attempt < MAX_UNFINISHED; attempt++) {
        SCOPED_MEMORY char *temporary = temporary_path(final_path, process, attempt);
        if (temporary)
            unlink(temporary);
    }
}

Error *output_adopt(const char *name, const char *temporary, Output *output) {
    *output = (Output){.name = name, .descriptor = -1};
    TRY(memory_duplicate(&output->temporary_path, temporary, strlen(temporary) + 1));
    replace_unfinished(NULL, output->temporary_path);
    return NULL;
}

static Error *open_temporary(const char *path, Output *output) {
    output->final_path = follow_links(path);
    for (unsigned attempt = 0; output->final_path; attempt++) {
        char *temporary = temporary_path(output->final_path, getpid(), attempt);
        if (!temporary)
            break;
        replace_unfinished(NULL, temporary); // first, or a signal could come between
        // mkstemp would ignore the umask and the folder's default permissions.
        output->descriptor =
            open(temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, output->replaces ? 0600 : 0666);
        if (output->descriptor >= 0) {
            output->temporary_path = temporary;
            return NULL;
        }
        replace_unfinished(temporary, NULL);
        free(temporary);
        if (errno != EEXIST)
            break;
    }
    return cannot_write(output);
}

// The descriptor that the shell has opened the file on, perhaps to append to it; or -1.
static int inherited_descriptor(const char *path, const struct stat *file) {
    const char *number = basename(path);
    const bool by_number = strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
                           strncmp(path, "/proc/self/fd/", strlen("/proc/self/fd/")) == 0;
    const int candidates[] = {STDOUT_FILENO,
                              by_number ? (int)strtol(number, NULL, 10) : STDERR_FILENO};
    struct stat open_file;
    for (int i = 0; i < LENGTH(candidates); i++)
        if (fstat(candidates[i], &open_file) == 0 && same_inode(&open_file, file))
            return candidates[i];
    return -1;
}

// The status of the folder that the file will be in or, if it is written in place, of the file.
static bool destination_of(const Output *output, struct stat *status) {
    if (!output->final_path)
        return fstat(output->descriptor, status) == 0 && !S_ISCHR(status->st_mode);
    SCOPED_MEMORY char *folder = beside(output->final_path, ".");
    return folder && stat(folder, status) == 0;
}

bool output_collides(const Output *a, const Output *b) {
    struct stat first, second;
    return destination_of(a, &first) && destination_of(b, &second) && same_inode(&first, &second) &&
           (!a->final_path || strcmp(basename(a->final_path), basename(b->final_path)) == 0);
}

// The old file's access control list, or its lack of one, goes before the folder's default.
static void copy_access_list(const char *path, int descriptor) {
    static const char name[] = "system.posix_acl_access";
    char list[XATTR_SIZE_MAX];
    const ssize_t length = getxattr(path, name, list, sizeof list);
    if (length > 0)
        fsetxattr(descriptor, name, list, (size_t)length, 0);
    else
        fremovexattr(descriptor, name);
}

static Error *open_replacement(const char *path, const struct stat *old, Output *output) {
    output->replaces = true;
    TRY(open_temporary(path, output));
    mode_t mode = old->st_mode & ACCESSPERMS;
    if (fchown(output->descriptor, old->st_uid, old->st_gid) != 0 &&
        fchown(output->descriptor, (uid_t)-1, old->st_gid) != 0)
        mode &= ~S_IRWXG | (mode & S_IRWXO) << 3; // another group gets no more than anyone
    copy_access_list(path, output->descriptor);
    return fchmod(output->descriptor, mode) ? cannot_write(output) : NULL;
}

Error *output_open(const char *path, Output *output) {
    const bool named = path && strcmp(path, "-") != 0;
    *output = (Output){.name = named ? path : "standard output", .descriptor = -1};
    struct stat existing;
    if (named && stat(path, &existing) != 0)
        return errno == ENOENT ? open_temporary(path, output) : cannot_write(output);

    const int inherited = named ? inherited_descriptor(path, &existing) : STDOUT_FILENO;
    if (inherited >= 0) {
        output->descriptor = fcntl(inherited, F_DUPFD_CLOEXEC, 0);
    } else if (!S_ISREG(existing.st_mode)) {
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else if (access(path, W_OK) == 0) { // a rename would replace a read-only file too
        return open_replacement(path, &existing, output);
    }
    if (output->descriptor < 0)
        return cannot_write(output);
    fcntl(output->descriptor, F_SETPIPE_SZ, PIPE_BYTES); // a hint, which only a pipe takes
    return NULL;
}

// A hint. Writing into reserved blocks is quicker.
static void reserve(const Output *output, const struct iovec *parts, int count) {
    off_t length = 0;
    for (int i = 0; i < count; i++)
        length += (off_t)parts[i].iov_len;
    fallocate(output->descriptor, FALLOC_FL_KEEP_SIZE, lseek(output->descriptor, 0, SEEK_CUR),
              length);
}

Error *output_write(const Output *output, struct iovec *parts, int count) {
    if (output->temporary_path)
        reserve(output, parts, count);
    while (count) {
        const ssize_t written = writev(output->descriptor, parts, count);
        if (written < 0 && errno != EINTR)
            return cannot_write(output);
        size_t done = (size_t)larger(written, 0);
        for (; count && done >= parts->iov_len; count--)
            done -= parts++->iov_len;
        if (count)
            *parts = (struct iovec){(char *)parts->iov_base + done, parts->iov_len - done};
    }
    if (output->replaces) // the disk starts now, so that little is left for the sync
        sync_file_range(output->descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    return NULL;
}

Error *output_seek(const Output *output, int64_t offset) {
    return lseek(output->descriptor, offset, SEEK_SET) < 0 ? cannot_write(output) : NULL;
}

Error *output_check_room(const Output *output, double bytes) {
    struct statvfs disk;
    if (fstatvfs(output->descriptor, &disk) != 0 || !disk.f_blocks ||
        bytes <= (double)disk.f_blocks * (double)disk.f_frsize)
        return NULL;
    return error_new(ERROR_MACHINE, "%s: cannot write: %.3g bytes are more than its disk holds",
                     output->name, bytes);
}

static void forget_temporary(Output *output) {
    replace_unfinished(output->temporary_path, NULL);
    memory_release(&output->temporary_path);
}

Error *output_commit(Output *output) {
    // A file may have come to have the name since the output was opened.
    if (output->temporary_path && access(output->final_path, F_OK) == 0 &&
        !sync_descriptor(output->descriptor))
        return cannot_write(output);
    const int descriptor = output->descriptor;
    output->descriptor = -1;
    if (close(descriptor) != 0)
        return cannot_write(output);
    if (output->temporary_path && commit_watcher)
        TRY(commit_watcher(output));
    if (output->temporary_path && rename(output->temporary_path, output->final_path) != 0)
        return cannot_write(output);
    forget_temporary(output);
    return NULL;
}

void output_close(Output *output) {
    if (!output->name)
        return;
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (output->temporary_path)
        unlink(output->temporary_path);
    forget_temporary(output);
    free(output->final_path);
    *output = (Output){0};
}

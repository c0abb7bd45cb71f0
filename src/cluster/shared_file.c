#include "cluster/shared_file.h"

#include "cluster/ranks.h"
#include "io/compress.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Error *checked(const SharedFile *file, int status) {
    char cause[MPI_MAX_ERROR_STRING];
    int length = 0;
    if (status == MPI_SUCCESS)
        return NULL;
    MPI_Error_string(status, cause, &length);
    return output_failure(&file->output, cause);
}

static Error *create(const char *path, Output *output) {
    struct stat status;
    const bool plain = path && strcmp(path, "-") != 0 && !compressor_for(path) &&
                       (stat(path, &status) != 0 || S_ISREG(status.st_mode));
    if (plain)
        TRY(output_open(path, output));
    if (!output->temporary_path)
        return error_new(ERROR_USAGE, "ranks write one uncompressed file: -o must name a regular "
                                      "file, and not a .gz or .zst");
    return NULL;
}

static Error *join(const char *path, const char *temporary_path, Output *output) {
    TRY(output_adopt(path, temporary_path, output));
    if (access(temporary_path, W_OK) != 0)
        return error_new(ERROR_MACHINE, "%s: cannot write: %s; every rank must see its folder",
                         path, strerror(errno));
    return NULL;
}

// ROMIO takes whatever precedes a colon for the kind of file system, so a path that has one goes by
// a descriptor of its folder.
static Error *open_on_all_ranks(char *path, SharedFile *file) {
    char *const slash = strchr(path, ':') ? strrchr(path, '/') : NULL;
    char alias[PATH_MAX];
    if (slash) {
        *slash = '\0';
        file->folder = open(path, O_PATH | O_CLOEXEC);
        snprintf(alias, sizeof alias, "/proc/self/fd/%d/%s", file->folder, slash + 1);
    }
    return checked(file, MPI_File_open(MPI_COMM_WORLD, slash ? alias : path, MPI_MODE_WRONLY,
                                       MPI_INFO_NULL, &file->handle));
}

Error *shared_file_open(const char *path, SharedFile *file) {
    const bool first = ranks().own == 0;
    char temporary_path[PATH_MAX] = "";
    TRY(ranks_agree(first ? create(path, &file->output) : NULL));
    if (first)
        snprintf(temporary_path, sizeof temporary_path, "%s", file->output.temporary_path);
    ranks_broadcast(0, temporary_path, sizeof temporary_path);
    TRY(ranks_agree(first ? NULL : join(path, temporary_path, &file->output)));
    TRY(ranks_agree(open_on_all_ranks(temporary_path, file)));
    file->is_open = true;
    return NULL;
}

static Error *write_at(const SharedFile *file, int64_t offset, Span text) {
    for (int written = 0; text.length; offset += written, span_advance(&text, (size_t)written)) {
        const int length = (int)smaller((int64_t)text.length, MOST_BYTES_AT_ONCE);
        MPI_Status status;
        errno = 0;
        const int result =
            MPI_File_write_at(file->handle, offset, text.bytes, length, MPI_BYTE, &status);
        // Open MPI reports a failed write vaguely, or as a success with no bytes. The cause is
        // here.
        const int cause = errno;
        written = 0;
        if (result == MPI_SUCCESS)
            MPI_Get_count(&status, MPI_BYTE, &written);
        if (written <= 0 || written > length)
            return output_failure(&file->output, strerror(cause ? cause : EIO));
    }
    return NULL;
}

Error *shared_file_append(SharedFile *file, Span text) {
    const int64_t offset = file->length + ranks_sum_before((int64_t)text.length);
    file->length += ranks_sum((int64_t)text.length);
    return ranks_agree(write_at(file, offset, text));
}

Error *shared_file_commit(SharedFile *file) {
    if (ranks_sum(file->output.replaces)) // each node holds a part of what the disk must have
        TRY(ranks_agree(checked(file, MPI_File_sync(file->handle))));
    file->is_open = false;
    TRY(ranks_agree(checked(file, MPI_File_close(&file->handle))));
    return ranks_agree(ranks().own == 0 ? output_commit(&file->output) : NULL);
}

void shared_file_close(SharedFile *file) {
    if (file->is_open)
        MPI_File_close(&file->handle);
    if (file->folder > 0)
        close(file->folder);
    output_close(&file->output);
}

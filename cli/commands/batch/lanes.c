#include "commands/batch/lanes.h"

#include "base/files.h"
#include "base/machine.h"
#include "base/threads.h"
#include "process/turns.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MILLISECONDS = 100, COPY_BYTES = 1 << 16 };

typedef struct {
    pid_t process; // 0 until it is first needed, and after its death
    int socket;
    int output;   // its standard output, which is passed on when a job has ended
    BatchJob job; // with no input while it has none
} Lane;

typedef struct {
    Batch *batch;
    TurnLocks locks;
    Lane *lanes;
    struct pollfd *news; // beside each
    int count;
} Lanes;

static Error *system_error(void) {
    return error_new(ERROR_MACHINE, "cannot run several jobs: %s", strerror(errno));
}

// The lane's own side.
static Error *serve(const Lanes *lanes, int number, int socket, pid_t batch) {
    static char line[MOST_COMMAND_BYTES];
    // With the batch gone, no output may take its name any more.
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != batch ||
        dup2(lanes->lanes[number].output, STDOUT_FILENO) < 0)
        return system_error();
    for (int i = 0; i < lanes->count; i++)
        if (lanes->lanes[i].process || i == number)
            close(lanes->lanes[i].socket);
    const MachineShare share = machine_share();
    machine_set_share((MachineShare){share.place * lanes->count + number,
                                     share.sharers * lanes->count, share.ranks});
    if (!lanes->batch->options->threads)
        omp_set_num_threads(threads_by_default());
    TRY(turns_join(lanes->locks, number));
    for (ssize_t length = 0;
         (length = TEMP_FAILURE_RETRY(recv(socket, line, sizeof line, 0))) > 0;) {
        JobResult result;
        turns_begin_work();
        runner_run_line(lanes->batch->options, (Span){line, (size_t)length}, &result);
        turns_end_work();
        send(socket, &result, sizeof result, MSG_NOSIGNAL);
    }
    child_dismiss();
    return NULL;
}

static Error *start_lane(const Lanes *lanes, int number) {
    Lane *lane = &lanes->lanes[number];
    int ends[2];
    if (!lane->output && ((lane->output = open_unnamed(temporary_folder())) < 0 ||
                          fcntl(lane->output, F_SETFL, O_APPEND) != 0))
        return error_prefix(system_error(), "%s: ", temporary_folder());
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return system_error();
    SCOPED(close_descriptor) const int their_end = ends[1];
    const pid_t batch = getpid();
    lane->socket = ends[0];
    omp_pause_resource_all(omp_pause_hard); // or the lane would wait for threads that it lacks
    const pid_t process = fork();
    if (process == 0)
        _Exit(command_end_of(serve(lanes, number, their_end, batch)).exit);
    if (process < 0)
        close(lane->socket);
    lane->process = (pid_t)larger(process, 0);
    return process < 0 ? system_error() : NULL;
}

static void stop_lane(Lane *lane) {
    if (!lane->process)
        return;
    close(lane->socket);
    waitpid(lane->process, NULL, 0);
    lane->process = 0;
}

static void lanes_free(Lanes *lanes) {
    for (int i = 0; i < lanes->count; i++) {
        Lane *lane = &lanes->lanes[i];
        if (lane->process && lane->job.input)
            kill(lane->process, SIGTERM);
        if (lane->process) // so that all end at once
            shutdown(lane->socket, SHUT_WR);
    }
    for (int i = 0; i < lanes->count; i++) {
        stop_lane(&lanes->lanes[i]);
        if (lanes->lanes[i].output > 0)
            close(lanes->lanes[i].output);
        job_free(&lanes->lanes[i].job);
    }
    turns_free(&lanes->locks);
    free(lanes->lanes);
    free(lanes->news);
}

static Error *give_job(const Lanes *lanes, int number) {
    Lane *lane = &lanes->lanes[number];
    TRY(batch_next(lanes->batch, &lane->job));
    if (lane->job.input && !lane->process)
        TRY(start_lane(lanes, number));
    if (lane->job.input)
        send(lane->socket, lane->job.line.bytes, lane->job.line.length, MSG_NOSIGNAL);
    lanes->news[number] = (struct pollfd){lane->job.input ? lane->socket : -1, POLLIN};
    return NULL;
}

static Error *pass_on_output(const Lane *lane, bool syncs) {
    const Output out = {"standard output", STDOUT_FILENO};
    char bytes[COPY_BYTES];
    off_t offset = 0;
    for (ssize_t length = 0; (length = pread(lane->output, bytes, sizeof bytes, offset));
         offset += length)
        TRY(length < 0 ? system_error()
                       : output_write(&out, &(struct iovec){bytes, (size_t)length}, 1));
    if (offset && syncs && !sync_descriptor(STDOUT_FILENO))
        return output_failure(&out, strerror(errno));
    return offset && ftruncate(lane->output, 0) != 0 ? system_error() : NULL;
}

static Error *take_result(const Lanes *lanes, Lane *lane) {
    JobResult result;
    if (TEMP_FAILURE_RETRY(recv(lane->socket, &result, sizeof result, 0)) != sizeof result) {
        // Its job may have replaced its input by then, which only a later --resume can tell.
        if (lane->job.in_place)
            return error_new(ERROR_MACHINE,
                             "%s: the process that ran its job died, perhaps after replacing the "
                             "file; --resume goes on safely",
                             lane->job.input);
        result = (JobResult){command_end_of(error_new(ERROR_MACHINE, "the process died"))};
        stop_lane(lane);
    }
    TRY(pass_on_output(lane, lanes->batch->options->batch.log));
    return batch_record(lanes->batch, &lane->job, &result);
}

static bool any_is_busy(const Lanes *lanes) {
    bool busy = false;
    for (int i = 0; i < lanes->count; i++)
        busy |= lanes->lanes[i].job.input != NULL;
    return busy;
}

Error *lanes_run(Batch *batch) {
    const int count = (int)smaller(batch->options->batch.jobs, inputs_count(&batch->inputs));
    SCOPED(lanes_free) Lanes lanes = {batch, {-1, -1}};
    inputs_put_largest_first(&batch->inputs);
    TRY(turns_create(&lanes.locks));
    TRY(ALLOCATE_ZEROED(lanes.lanes, count));
    TRY(ALLOCATE(lanes.news, count));
    lanes.count = count;
    for (int i = 0; i < count; i++)
        TRY(give_job(&lanes, i));
    while (any_is_busy(&lanes)) {
        const bool has_news = poll(lanes.news, (nfds_t)count, TICK_MILLISECONDS) > 0;
        for (int i = 0; has_news && i < count; i++) {
            if (lanes.news[i].revents) {
                TRY(take_result(&lanes, &lanes.lanes[i]));
                TRY(give_job(&lanes, i));
            }
        }
        batch_show_progress(batch);
    }
    return NULL;
}

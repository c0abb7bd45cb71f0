// A failure of MPI itself ends the job, as it does by default.
#include "cluster/ranks.h"

#include "base/machine.h"
#include "base/threads.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 100 };

static Ranks world;

static void share_node(void) {
    MPI_Comm node = MPI_COMM_NULL;
    MachineShare share = {0, 0};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &share.place);
    MPI_Comm_size(node, &share.ranks);
    const cpu_set_t own = *threads_allowed_cores();
    for (int neighbour = 0; neighbour < share.ranks; neighbour++) {
        cpu_set_t theirs = own;
        MPI_Bcast(&theirs, sizeof theirs, MPI_BYTE, neighbour, node);
        share.sharers += CPU_EQUAL(&own, &theirs);
    }
    MPI_Comm_free(&node);
    machine_set_share(share);
}

void ranks_begin(void) {
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.own);
    MPI_Comm_size(MPI_COMM_WORLD, &world.count);
    share_node();
}

void ranks_end(void) {
    MPI_Finalize();
}

Ranks ranks(void) {
    return world;
}

void ranks_pause(void) {
    usleep(PAUSE_MICROSECONDS);
}

Error *ranks_agree(Error *error) {
    int first = error ? world.own : world.count, done = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD, &request);
    while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), !done)
        ranks_pause();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (first == world.count)
        return error;
    struct {
        ErrorKind kind;
        Advice advice;
        char message[2 * PATH_MAX];
    } told = {error ? error->kind : ERROR_MACHINE, error ? error->advice : ADVICE_NONE};
    snprintf(told.message, sizeof told.message, "%s", error ? error->message : "");
    error_free(error);
    ranks_broadcast(first, &told, sizeof told);
    error = error_advise(told.advice, error_new(told.kind, "%s", told.message));
    return first ? error_prefix(error, "rank %d: ", first) : error;
}

int64_t ranks_sum(int64_t value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return value;
}

int64_t ranks_sum_before(int64_t value) {
    int64_t before = 0;
    MPI_Exscan(&value, &before, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return world.own ? before : 0;
}

void ranks_broadcast(int from, void *bytes, size_t length) {
    MPI_Bcast(bytes, (int)length, MPI_BYTE, from, MPI_COMM_WORLD);
}

void ranks_send(int to, const void *bytes, size_t length) {
    MPI_Send(bytes, (int)length, MPI_BYTE, to, 0, MPI_COMM_WORLD);
}

size_t ranks_receive(int from, void *bytes, size_t room) {
    MPI_Status status;
    int length = 0;
    MPI_Recv(bytes, (int)room, MPI_BYTE, from, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &length);
    return (size_t)length;
}

int ranks_sender(void) {
    MPI_Status status;
    int waiting = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &waiting, &status);
    return waiting ? status.MPI_SOURCE : -1;
}

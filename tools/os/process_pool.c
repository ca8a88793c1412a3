#include "os/process_pool.h"

#include "clock.h"
#include "temporary_file.h"

#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_OUT_OF_MEMORY = 3, MAX_RESULT_BYTES = 4 << 20 };

struct slot {
    pid_t process; /* 0 if the slot is free */
    char *result; /* JSON or an out-of-memory message, in shared memory, which unlike a pipe never makes the job wait */
    size_t job;
    double start_ms;
};

void job_set_timeout(uint32_t seconds)
{
    alarm(seconds);
}

static _Noreturn void run_child(const struct process_pool *pool, const struct slot *slot, pid_t parent)
{
    install_cleanup_handler(SIGALRM);
    install_cleanup_handler(SIGTERM);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    unsigned failure_count = memory_get_failure_count();
    json_t *result = pool->run_job(pool->user, slot->job);
    json_dumpb(result, slot->result, MAX_RESULT_BYTES - 1, JSON_COMPACT);
    json_decref(result);
    if (memory_get_failure_count() == failure_count)
        _exit(EXIT_SUCCESS);
    snprintf(slot->result, MAX_RESULT_BYTES, "%s", memory_describe_failure().text);
    _exit(EXIT_OUT_OF_MEMORY);
}

static bool start_job(const struct process_pool *pool, struct slot *slot, size_t job)
{
    char *result = mmap(NULL, MAX_RESULT_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (result == MAP_FAILED)
        return false;
    *slot = (struct slot){.result = result, .job = job, .start_ms = get_time_ms(CLOCK_MONOTONIC)};
    pid_t parent = getpid(), process = fork();
    if (process == 0)
        run_child(pool, slot, parent);
    if (process < 0)
        munmap(slot->result, MAX_RESULT_BYTES);
    else
        slot->process = process;
    return process > 0;
}

static void finish_job(const struct process_pool *pool, struct slot *slot, int status)
{
    struct job_result outcome = {.out_of_memory = WIFEXITED(status) && WEXITSTATUS(status) == EXIT_OUT_OF_MEMORY,
                                 .seconds = (get_time_ms(CLOCK_MONOTONIC) - slot->start_ms) / 1000};
    if (status == 0)
        outcome.value = json_loads(slot->result, 0, NULL);

    if (outcome.out_of_memory)
        string_append(&outcome.termination_message, "%s", slot->result);
    else if (!WIFSIGNALED(status))
        string_append(&outcome.termination_message, "ended with status %d and no result", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGALRM)
        string_append(&outcome.termination_message, "timed out after %.0f s", outcome.seconds);
    else
        string_append(&outcome.termination_message, "crashed with signal %d (%s)", WTERMSIG(status),
                      strsignal(WTERMSIG(status)));
    munmap(slot->result, MAX_RESULT_BYTES);
    slot->process = 0;
    pool->handle_result(pool->user, slot->job, &outcome);
}

/* NULL if no slot has that process. */
static struct slot *find_slot(struct slot *slots, unsigned count, pid_t process)
{
    for (unsigned i = 0; i < count; i++)
        if (slots[i].process == process)
            return &slots[i];
    return NULL;
}

bool process_pool_run(const struct process_pool *pool, struct dp2_error *error)
{
    assert(pool->process_count > 0);
    struct slot *slots = calloc(pool->process_count, sizeof *slots);
    if (!slots)
        return dp2_fail_out_of_memory(error);
    bool can_start = true;
    for (size_t next = 0, running = 0; running > 0 || (next < pool->job_count && can_start);) {
        if (next < pool->job_count && running < pool->process_count && can_start) {
            if (start_job(pool, find_slot(slots, pool->process_count, 0), next++))
                running++;
            else
                can_start = dp2_fail_errno(error, "cannot start a process");
            continue;
        }
        int status;
        struct slot *slot = find_slot(slots, pool->process_count, wait(&status));
        if (slot) {
            finish_job(pool, slot, status);
            running--;
        }
    }
    free(slots);
    return can_start;
}

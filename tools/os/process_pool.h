/* Runs jobs in parallel, each in its own process, so that a crash or hang affects only that job. */
#ifndef TOOLS_OS_PROCESS_POOL_H
#define TOOLS_OS_PROCESS_POOL_H

#include "property_tree.h"

struct job_result {
    json_t *value;                            /* NULL if the job did not finish */
    struct string_buffer termination_message; /* set if `value` is NULL */
    bool out_of_memory;
    double seconds;
};

struct process_pool {
    size_t job_count;
    unsigned process_count;
    /* Runs in the job's process, and returns its result. The result is discarded if any allocation failed. */
    json_t *(*run_job)(void *user, size_t job);
    /* Runs in the caller's process, and takes ownership of `result->value`. */
    void (*handle_result)(void *user, size_t job, const struct job_result *result);
    void *user;
};

/* Runs all jobs of `pool`. Returns false, after the running jobs have ended, if a process could not be started. SIGCHLD
 * must not be ignored. */
bool process_pool_run(const struct process_pool *pool, struct dp2_error *error);
/* Terminates the calling job unless it finishes, or calls this again, within `seconds`. 0 disables the timeout. */
void job_set_timeout(uint32_t seconds);

#endif

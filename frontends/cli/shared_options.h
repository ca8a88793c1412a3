/* The options that several commands accept, and their values. */
#ifndef CLI_SHARED_OPTIONS_H
#define CLI_SHARED_OPTIONS_H

#include "capture_reader.h"
#include "command.h"
#include "driver.h"

enum { MAX_FORCED_STATES = 64 };

extern struct shared_options {
    uint32_t threads; /* 0 for one per core */
    uint32_t isa;     /* an enum hal_isa */
    struct hal_budget budget;
    uint64_t max_work; /* 0 for no limit */
    struct driver_forced_state forced_states[MAX_FORCED_STATES];
    const char *forced_state_texts[MAX_FORCED_STATES + 1]; /* as typed; NULL-terminated */
    size_t forced_state_count;
} shared;

extern const struct command_option reading_options[], rendering_options[];
extern const char *const isa_names[];

/* Parses the `text` of --max-work. Returns NULL, or a description of the expected value. */
const char *parse_max_work(const char *text);
#define MAX_WORK_OPTION                                                                                             \
    {                                                                                                               \
        "max-work", "COUNT", "the work limit for one frame, like 8T, or none (default 1T)", .parse = parse_max_work \
    }

/* Returns true if this CPU supports --isa. Otherwise prints an error and returns false. */
bool check_shared_options(void);
/* Returns the driver options that the shared options select, without a diagnostic callback. */
struct driver_options get_driver_options(void);
/* Returns the reader options that the shared options select. */
struct capture_reader_options get_reader_options(void);

#endif

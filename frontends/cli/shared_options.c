#include "shared_options.h"

#include "driver_work.h"
#include "messages.h"
#include "state_text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct shared_options shared = {.budget.limit_bytes = 4ull << 30, .max_work = DRIVER_DEFAULT_MAX_WORK};

const char *const isa_names[] = {[HAL_ISA_BEST] = "best",
                                 [HAL_ISA_BASELINE] = "baseline",
                                 [HAL_ISA_AVX2] = "avx2",
                                 [HAL_ISA_AVX512] = "avx512",
                                 NULL};

/* Parses a number with an optional K, M, G or T. False if `text` is not one, or it does not fit. */
static bool parse_scaled_number(const char *text, uint64_t *number)
{
    static const char units[] = "KMGT";
    char *end;
    unsigned long long size = strtoull(text, &end, 10);
    unsigned shift = 0;
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit) {
        shift = 10 * (unsigned)(unit - units + 1);
        end += tolower((unsigned char)end[1]) == 'i' ? 2 : 1;
    }
    if (!isdigit((unsigned char)*text) || (*end && strcasecmp(end, "B") != 0) || size >= UINT64_MAX >> shift)
        return false;
    *number = size << shift;
    return true;
}

static const char *parse_max_memory(const char *text)
{
    bool valid = parse_scaled_number(text, &shared.budget.limit_bytes) && shared.budget.limit_bytes;
    return valid ? NULL : "a size in bytes, or with K, M, G or T, like 512M";
}

const char *parse_max_work(const char *text)
{
    bool valid = parse_scaled_number(strcasecmp(text, "none") == 0 ? "0" : text, &shared.max_work);
    return valid ? NULL : "a count, or one with K, M, G or T, like 8T; or none";
}

static const char *parse_forced_state(const char *text)
{
    static struct dp2_error error;
    if (shared.forced_state_count == MAX_FORCED_STATES)
        return "at most 64 forced states";
    if (!state_parse_assignment(text, &shared.forced_states[shared.forced_state_count], &error)) {
        dp2_fail(&error, error.status, "a state and its value: %s", error.message);
        return error.message;
    }
    shared.forced_state_texts[shared.forced_state_count++] = text;
    return NULL;
}

const struct command_option reading_options[] = {
    {"max-memory", "SIZE", "the memory limit, like 512M (default 4G)", .parse = parse_max_memory},
    {0},
};

const struct command_option rendering_options[] = {
    {"threads", "N", "the total thread count; 1 is single-threaded (default one per core)", .number = &shared.threads,
     .min = 1, .max = HAL_MAX_THREADS},
    {"isa", NULL, "the instruction set (default the best that the CPU has)", .number = &shared.isa,
     .choices = isa_names},
    {"set", "NAME=VALUE",
     "force a render, stage or sampler state, like FOGENABLE=0 or MIPFILTER[1]=POINT; may be repeated",
     .parse = parse_forced_state},
    MAX_WORK_OPTION,
    {0},
};

bool check_shared_options(void)
{
    bool supported = hal_isa_is_supported(shared.isa);
    if (!supported)
        print_error("--isa %s: this CPU lacks that instruction set", isa_names[shared.isa]);
    return supported;
}

struct driver_options get_driver_options(void)
{
    return (struct driver_options){{shared.isa, shared.threads, &shared.budget},
                                   shared.forced_states,
                                   shared.forced_state_count,
                                   .max_work = shared.max_work};
}

struct capture_reader_options get_reader_options(void)
{
    return (struct capture_reader_options){shared.threads != 1, shared.budget.limit_bytes};
}

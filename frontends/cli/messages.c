#include "messages.h"

#include "clock.h"
#include "escape.h"
#include "memory_limit.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum { MAX_MESSAGE_KINDS = 100, MAX_LINE_BYTES = 8192, PROGRESS_INTERVAL_MS = 100 };

/* Protected by the lock of stderr. */
static struct {
    struct kind {
        uint64_t hash, repeat_count;
        char name[256];
    } kinds[MAX_MESSAGE_KINDS];
    size_t kind_count;
    uint64_t suppressed_count; /* messages of kinds beyond MAX_MESSAGE_KINDS */
    bool progress_shown;
    double progress_due_ms;
} state;

__attribute__((format(printf, 1, 0))) static void print_escaped(const char *format, va_list arguments)
{
    char line[MAX_LINE_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    write_terminal_text(stderr, line, strlen(line));
}

__attribute__((format(printf, 1, 0))) static void print_prefixed_line(const char *format, va_list arguments)
{
    flockfile(stderr);
    clear_progress();
    fputs("dp2: ", stderr);
    print_escaped(format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void print_message(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_prefixed_line(format, arguments);
    va_end(arguments);
}

enum exit_status print_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_prefixed_line(format, arguments);
    va_end(arguments);
    return STATUS_ERROR;
}

/* Counts a message, and returns whether to show it. */
static bool count_kind(const char *name)
{
    uint64_t hash = XXH3_64bits(name, strlen(name));
    for (size_t i = 0; i < state.kind_count; i++) {
        if (state.kinds[i].hash == hash) {
            state.kinds[i].repeat_count++;
            return false;
        }
    }
    if (state.kind_count == MAX_MESSAGE_KINDS) {
        state.suppressed_count++;
        return false;
    }
    struct kind *kind = &state.kinds[state.kind_count++];
    kind->hash = hash;
    snprintf(kind->name, sizeof kind->name, "%s", name);
    return true;
}

void print_message_once(const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    if (count_kind(kind))
        print_prefixed_line(format, arguments);
    funlockfile(stderr);
    va_end(arguments);
}

void print_progress(const char *format, ...)
{
    double now_ms = get_time_ms(CLOCK_MONOTONIC);
    flockfile(stderr);
    if (now_ms >= state.progress_due_ms) {
        /* The first call only starts the clock, so that a short job shows nothing. */
        if (state.progress_due_ms > 0 && isatty(STDERR_FILENO)) {
            va_list arguments;
            va_start(arguments, format);
            fputs("\r\033[K", stderr);
            print_escaped(format, arguments);
            fflush(stderr);
            va_end(arguments);
            state.progress_shown = true;
        }
        state.progress_due_ms = now_ms + PROGRESS_INTERVAL_MS;
    }
    funlockfile(stderr);
}

void clear_progress(void)
{
    flockfile(stderr);
    if (state.progress_shown) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    state.progress_shown = false;
    funlockfile(stderr);
}

void print_message_summary(void)
{
    clear_progress();
    for (const struct kind *kind = state.kinds; kind < state.kinds + state.kind_count; kind++) {
        if (kind->repeat_count)
            print_message("%llu more of: %s", (unsigned long long)kind->repeat_count, kind->name);
    }
    if (state.suppressed_count)
        print_message("%llu more messages of other kinds; 'dp2 check' lists them",
                      (unsigned long long)state.suppressed_count);
    if (memory_get_failure_count())
        print_message("%s", memory_describe_failure().text);
}

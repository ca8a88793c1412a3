/* Linked into a copy of dp2 with --wrap. The allocation that DP2_FAIL_ALLOCATION numbers, from 1, fails. With 0 none
 * does, and their count is the last line on stderr. The processes of 'dp2 test' count together. */
#include <errno.h>
#include <libdeflate.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

static atomic_ulong *allocation_count;
static unsigned long failing_index;

static bool should_fail(void)
{
    if (++*allocation_count != failing_index)
        return false;
    errno = ENOMEM;
    return true;
}

#define REPLACE(type, name, parameters) \
    type __real_##name parameters;      \
    type __wrap_##name parameters;      \
    type __wrap_##name parameters

#define WRAP(type, name, parameters, arguments, failure)            \
    REPLACE(type, name, parameters)                                 \
    {                                                               \
        return should_fail() ? (failure) : __real_##name arguments; \
    }

WRAP(void *, malloc, (size_t size), (size), NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), NULL)
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size), NULL)
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(char *, strdup, (const char *text), (text), NULL)
WRAP(int, vasprintf, (char **text, const char *format, va_list arguments), (text, format, arguments), -1)
WRAP(char *, realpath, (const char *path, char *buffer), (path, buffer), NULL)
WRAP(FILE *, fdopen, (int descriptor, const char *mode), (descriptor, mode), NULL)
WRAP(struct libdeflate_compressor *, libdeflate_alloc_compressor, (int level), (level), NULL)

__attribute__((weak)) void __lsan_do_leak_check(void);

/* A job ends with _exit, which would skip LeakSanitizer's check. */
REPLACE(void, _exit, (int status))
{
    if (__lsan_do_leak_check)
        __lsan_do_leak_check();
    __real__exit(status);
}

#ifdef HAVE_VIEWER
#include <SDL.h>

/* Whenever the window is idle it gets the next key of DP2_KEYS, and after the last it is closed. */
REPLACE(int, SDL_WaitEventTimeout, (SDL_Event * event, int timeout_ms))
{
    static size_t key_index;
    const char *keys = getenv("DP2_KEYS");
    if (timeout_ms >= 0 || !keys)
        return __real_SDL_WaitEventTimeout(event, timeout_ms);
    *event = (SDL_Event){.text = {.type = keys[key_index] ? SDL_TEXTINPUT : SDL_QUIT, .text = {keys[key_index]}}};
    key_index++;
    return 1;
}
#endif

__attribute__((constructor)) static void initialize_allocator(void)
{
    const char *number = getenv("DP2_FAIL_ALLOCATION");
    failing_index = number ? strtoul(number, NULL, 10) : 0;
    allocation_count = mmap(NULL, sizeof *allocation_count, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

__attribute__((destructor)) static void print_allocation_count(void)
{
    if (!failing_index)
        fprintf(stderr, "%lu\n", (unsigned long)*allocation_count);
}

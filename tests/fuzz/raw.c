/* Fuzzes hex dumps and raw command buffers. Accepted input must dump, and import as text that assembles. */
#include "fuzz.h"
#include "import.h"
#include "import/call_dependencies.h"
#include "listing.h"
#include "text_form.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void check_import(const struct raw_call *call, const struct raw_call_hints *hints)
{
    char *text = NULL;
    size_t length = 0;
    struct dp2_error error;
    struct byte_buffer capture = {0};
    FILE *out = open_memstream(&text, &length);
    print_imported_call(out, call, hints, &error);
    fclose(out);
    struct capture_writer *writer = capture_writer_open_memory(&capture, &error);
    if (!text_assemble(&(struct text_source){text, length}, writer, &error))
        abort();
    capture_writer_abort(writer);

    struct listing_result result;
    struct capture_reader *reader = capture_adopt_memory(capture.bytes, capture.size, NULL, &error);
    out = fopen("/dev/null", "w");
    print_summary(reader, out, &result);
    print_call_dump(&call->record, call->version, &(struct dump_options){.json = length % 2}, out, &result);
    fclose(out);
    capture_close(reader);
    free(text);
}

/* A `*` line or a draw of generated vertices can expand to megabytes, which is slow and adds no coverage. */
static bool is_small_call(const struct raw_call *call, const struct raw_call_hints *hints)
{
    enum { MAX_COMMAND_BYTES = 8192, MAX_GENERATED_COUNT = 256 };
    struct call_dependencies deps = {0};
    if (call->commands.size >= MAX_COMMAND_BYTES)
        return false;
    find_call_dependencies(&deps, &call->record, &(struct dp2_error){0});
    hash_map_clear(&deps.surfaces);
    return hints->vertices_path ||
           (deps.vertex_count <= MAX_GENERATED_COUNT && deps.index_count <= MAX_GENERATED_COUNT);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char path[32];
    int file = memfd_create("commands", 0);
    if (file < 0 || write(file, bytes, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    /* The same bytes may serve as vertices and indices. */
    const char *data_path = size % 3 == 1 ? NULL : path;
    struct raw_call_hints hints = {path, data_path, data_path, .execute_buffer = size % 8 == 0};
    struct raw_call call = {0};
    struct dp2_error error;
    if (raw_call_read(&call, &hints, &error) && is_small_call(&call, &hints))
        check_import(&call, &hints);
    raw_call_free(&call);
    close(file);
    return 0;
}

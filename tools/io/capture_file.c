#include "capture_file.h"

#include "atomic_file.h"
#include "mapped_file.h"
#include "temporary_file.h"
#include "text/lexer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_BYTES = 64 << 10, MAX_BUFFERED_TEXT_BYTES = 4 << 20 };

bool is_text_capture_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".dp2s") == 0;
}

bool read_file(const char *path, size_t max_bytes, struct byte_buffer *contents, struct dp2_error *error)
{
    FILE *in = fopen(path, "rbe");
    if (!in)
        return dp2_fail_errno(error, NULL);
    bool ok = true;
    while (ok && !feof(in)) {
        uint8_t *dest = byte_buffer_extend(contents, READ_BYTES);
        if (dest)
            contents->size -= READ_BYTES - fread(dest, 1, READ_BYTES, in);
        if (!dest || ferror(in))
            ok = dp2_fail_errno(error, NULL);
        else if (max_bytes && contents->size > max_bytes)
            ok =
                dp2_fail(error, DP2_STATUS_TOO_LARGE, "the file size exceeds the memory limit of %zu bytes", max_bytes);
    }
    fclose(in);
    return ok;
}

/* Recognizes a text capture by its first statement. */
static bool has_text_header(const char *path)
{
    FILE *in = fopen(path, "rbe");
    if (!in)
        return false;
    char start[4096];
    struct lexer lexer;
    struct dp2_error ignored;
    lexer_init(&lexer, start, fread(start, 1, sizeof start, in), &ignored);
    fclose(in);
    lexer_skip_lines(&lexer);
    return lexer_accept_word(&lexer, "dp2s") || lexer_accept_word(&lexer, "surface");
}

bool is_text_capture(const char *path)
{
    return is_text_capture_name(path) || has_text_header(path);
}

/* `writer` may be NULL, after a failure. */
static bool assemble_and_finish(const struct text_source *source, struct capture_writer *writer,
                                struct dp2_error *error)
{
    if (writer && text_assemble(source, writer, error))
        return capture_writer_finish(writer, error);
    capture_writer_abort(writer);
    return false;
}

static struct capture_reader *assemble_to_memory(struct text_source source,
                                                 const struct capture_reader_options *options, struct dp2_error *error)
{
    struct byte_buffer text = {0}, capture = {0};
    bool ok = read_file(source.path, source.max_memory, &text, error);
    source.text = (const char *)text.bytes;
    source.length = text.size;
    ok = ok && assemble_and_finish(&source, capture_writer_open_memory(&capture, error), error);
    byte_buffer_free(&text);
    if (ok)
        return capture_adopt_memory(capture.bytes, capture.size, options, error);
    byte_buffer_free(&capture);
    return NULL;
}

/* Large text is mapped, and its records go to an anonymous temporary file. Neither stays in memory, syntax errors are
 * still reported before playback, and seeking needs no snapshot of the assembler. */
struct spool {
    struct mapped_file text;
    size_t bytes_since_release;
    FILE *records;
};

static bool write_spool(void *user, const void *bytes, size_t count)
{
    struct spool *spool = user;
    spool->bytes_since_release += count;
    if (spool->bytes_since_release > MAX_BUFFERED_TEXT_BYTES / 4) {
        mapped_file_release_pages(&spool->text);
        spool->bytes_since_release = 0;
    }
    return fwrite(bytes, 1, count, spool->records) == count;
}

static bool rewind_spool(void *user, bool keep)
{
    struct spool *spool = user;
    return !keep || fseek(spool->records, 0, SEEK_SET) == 0;
}

static bool fill_spool(struct spool *spool, struct text_source source, struct dp2_error *error)
{
    source.text = spool->text.bytes;
    source.length = spool->text.size;
    source.spooled = true;
    spool->records = temporary_open_anonymous(error);
    struct capture_sink sink = {write_spool, rewind_spool, spool};
    if (spool->records && assemble_and_finish(&source, capture_writer_open_sink(sink, error), error))
        return true;
    return error->status == DP2_STATUS_IO_ERROR &&
           dp2_fail(error, error->status, "a text capture over 4 MiB requires a temporary file (see TMPDIR): %s",
                    error->message);
}

static struct capture_reader *assemble_to_spool(struct text_source source, const struct capture_reader_options *options,
                                                struct dp2_error *error)
{
    struct spool spool = {0};
    bool ok = mapped_file_open(&spool.text, source.path, error) && fill_spool(&spool, source, error);
    mapped_file_close(&spool.text);
    if (ok)
        return capture_adopt_stream(spool.records, options, error);
    if (spool.records)
        fclose(spool.records);
    return NULL;
}

struct capture_reader *capture_open_with_source_map(const char *path, const struct capture_reader_options *options,
                                                    struct source_map *source_map, struct dp2_error *error)
{
    struct stat status;
    bool has_text_name = is_text_capture_name(path), is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    /* A pipe cannot be read twice, so only its name determines the encoding. */
    if (!has_text_name || is_regular) {
        struct capture_reader *reader = capture_open_file(path, options, error);
        if (reader || error->status != DP2_STATUS_NOT_A_CAPTURE ||
            !(has_text_name || (is_regular && has_text_header(path))))
            return reader;
    }
    struct text_source source = {NULL, is_regular ? (size_t)status.st_size : 0, path,
                                 options ? options->max_record_bytes : 0, source_map};
    return (source.length > MAX_BUFFERED_TEXT_BYTES ? assemble_to_spool : assemble_to_memory)(source, options, error);
}

struct capture_reader *capture_open(const char *path, const struct capture_reader_options *options,
                                    struct dp2_error *error)
{
    return capture_open_with_source_map(path, options, NULL, error);
}

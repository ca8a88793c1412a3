#include "input_set.h"

#include "capture_file.h"
#include "mapped_file.h"
#include "memory_limit.h"
#include "text/lexer.h"

#include <string.h>
#include <sys/stat.h>

enum { MAX_RESIDENT_BYTES = 1 << 20 };

struct file_id {
    uint64_t device, inode;
};

/* Returns false unless `path` resolves to a regular file. */
static bool get_file_id(const char *path, struct file_id *id)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    *id = (struct file_id){status.st_dev, status.st_ino};
    return true;
}

static bool add_file(struct input_set *set, const char *path)
{
    struct file_id id;
    bool is_regular = get_file_id(path, &id);
    if (is_regular)
        byte_buffer_append(&set->file_ids, &id, sizeof id);
    return is_regular;
}

/* Adds the file that the current string names, relative to the directory of `capture_path`. */
static void add_png_file(struct input_set *set, struct lexer *lexer, const char *capture_path)
{
    const char *slash = strrchr(capture_path, '/');
    struct byte_buffer path = {0};
    byte_buffer_append(&path, capture_path, slash ? (size_t)(slash + 1 - capture_path) : 0);
    lexer_parse_string(lexer, &path);
    byte_buffer_append(&path, NULL, 1);
    if (path.failed)
        set->file_ids.failed = true;
    else
        add_file(set, (const char *)path.bytes);
    byte_buffer_free(&path);
}

/* Only the lexer runs, so no PNG is decoded, and an invalid statement does not hide later file names. */
static void add_png_files(struct input_set *set, const struct mapped_file *text, const char *capture_path)
{
    struct lexer lexer;
    struct dp2_error ignored;
    struct byte_buffer shader_text = {0};
    lexer_init(&lexer, text->bytes, text->size, &ignored);
    for (const char *released = lexer.text; !lexer_is_at(&lexer, LEXEME_END); shader_text.size = 0) {
        if (lexer.next - released > MAX_RESIDENT_BYTES) {
            mapped_file_release_pages(text);
            released = lexer.next;
        }
        if (lexer_accept_key(&lexer, "png"))
            add_png_file(set, &lexer, capture_path);
        else if (lexer_is_at_shader_block(&lexer))
            lexer_parse_shader_block(&lexer, &shader_text);
        else
            lexer_advance(&lexer);
    }
    byte_buffer_free(&shader_text);
}

bool input_set_add_capture(struct input_set *set, const char *path)
{
    if (add_file(set, path) && is_text_capture(path)) {
        struct mapped_file text;
        struct dp2_error error;
        if (mapped_file_open(&text, path, &error))
            add_png_files(set, &text, path);
        else
            set->file_ids.failed |= error.status == DP2_STATUS_OUT_OF_MEMORY;
        mapped_file_close(&text);
    }
    return !set->file_ids.failed || memory_count_failure();
}

bool input_set_contains(const struct input_set *set, const char *path)
{
    struct file_id id;
    if (!get_file_id(path, &id))
        return false;
    for (size_t offset = 0; offset < set->file_ids.size; offset += sizeof id)
        if (memcmp(set->file_ids.bytes + offset, &id, sizeof id) == 0)
            return true;
    return false;
}

void input_set_free(struct input_set *set)
{
    byte_buffer_free(&set->file_ids);
}

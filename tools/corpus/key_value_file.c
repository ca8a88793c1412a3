#include "corpus/key_value_file.h"
#include "parse_integer.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_LINE_BYTES = 4096, HASH_DIGITS = 16 };

bool is_lfs_pointer(const char *path, struct dp2_error *error)
{
    static const char signature[] = "version https://git-lfs";
    char prefix[sizeof signature - 1];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    bool is_pointer = fread(prefix, sizeof prefix, 1, file) == 1 && memcmp(prefix, signature, sizeof prefix) == 0;
    fclose(file);
    if (is_pointer)
        dp2_fail(error, DP2_STATUS_INVALID, "%s is a Git LFS pointer, not the file itself; run 'git lfs pull'", path);
    return is_pointer;
}

bool parse_count(const char *text, uint32_t *count)
{
    const char *end = parse_uint32(text, INTEGER_DECIMAL, count);
    return end && !*end;
}

bool parse_hash(const char *text, const char *suffix, uint64_t *hash)
{
    *hash = strtoull(text, NULL, 16);
    return strspn(text, "0123456789abcdefABCDEF") == HASH_DIGITS && strcmp(text + HASH_DIGITS, suffix) == 0;
}

char *consume_word(char **text)
{
    char *word = *text, *end = word + strcspn(word, " \t,=");
    *text = end + strspn(end, " \t,=");
    *end = '\0';
    return word;
}

/* Returns the key, which is empty on a blank line. */
static char *split_line(char *line, char **value)
{
    for (size_t length = strlen(line); length > 0 && isspace((unsigned char)line[length - 1]);)
        line[--length] = '\0';
    char *key = line + strspn(line, " \t");
    char *key_end = key + strcspn(key, " \t=:");
    *value = key_end + strspn(key_end, " \t=:");
    *key_end = '\0';
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return key;
}

/* Reads up to an LF, a CRLF, a CR or the end of `file` into `line`. Returns NULL or an error message. */
static const char *read_line(FILE *file, char line[MAX_LINE_BYTES])
{
    size_t length = 0;
    int byte;
    while ((byte = getc_unlocked(file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == '\0')
            return "expected UTF-8 text, not a NUL byte; the file may be in UTF-16";
        if (length == MAX_LINE_BYTES - 1)
            return "the line exceeds the maximum of 4095 bytes";
        if (byte == 0xA0 && length > 0 && line[length - 1] == '\xC2')
            line[length - 1] = ' '; /* U+00A0, the no-break space of text pasted from a web page */
        else
            line[length++] = (char)byte;
    }
    line[length] = '\0';
    if (byte == '\r' && (byte = getc_unlocked(file)) != '\n')
        ungetc(byte, file);
    return ferror(file) ? strerror(errno) : NULL;
}

enum key_value_status key_value_file_read(const char *path,
                                          const char *(*parse_line)(void *user, const char *key, char *value),
                                          void *user, struct dp2_error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        if (errno != ENOENT)
            dp2_fail_errno(error, path);
        else if (readlink(path, &(char){0}, 1) >= 0)
            dp2_fail(error, DP2_STATUS_INVALID, "%s is a dangling symbolic link", path);
        else
            return KEY_VALUE_NOT_FOUND;
        return KEY_VALUE_FAILED;
    }
    char line[MAX_LINE_BYTES];
    const char *error_message = NULL;
    unsigned line_number = 0;
    while (!error_message && !feof(file)) {
        line_number++;
        error_message = read_line(file, line);
        if (error_message)
            break;
        bool has_bom = strncmp(line, "\xEF\xBB\xBF", 3) == 0;
        char *value, *key = split_line(has_bom ? line + 3 : line, &value);
        if (*key != '#' && (*key || *value))
            error_message = parse_line(user, key, value);
    }
    if (error_message && !is_lfs_pointer(path, error))
        dp2_fail(error, DP2_STATUS_INVALID, "%s:%u: %s", path, line_number, error_message);
    fclose(file);
    return error_message ? KEY_VALUE_FAILED : KEY_VALUE_OK;
}

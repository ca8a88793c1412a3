/* Parses text files of "key value" lines. Accepts CRLF or CR, a BOM, blank lines, keys in any letter case, "=" or ":"
 * after a key, and comment lines that start with "#". */
#ifndef TOOLS_CORPUS_KEY_VALUE_FILE_H
#define TOOLS_CORPUS_KEY_VALUE_FILE_H

#include "property_tree.h"

enum key_value_status { KEY_VALUE_OK, KEY_VALUE_NOT_FOUND, KEY_VALUE_FAILED };

/* Calls `parse_line` with `user`, the lower-case key and the value of each line of the file at `path`. `parse_line`
 * returns NULL, or an error message that ends the parse. KEY_VALUE_FAILED sets `error` to the path, line and cause. */
enum key_value_status key_value_file_read(const char *path,
                                          const char *(*parse_line)(void *user, const char *key, char *value),
                                          void *user, struct dp2_error *error);
/* Parses all of `text` as a decimal number into `count`. Returns false if it is malformed or exceeds 32 bits. */
bool parse_count(const char *text, uint32_t *count);
/* Parses `text` into `hash`. Returns false unless it is 16 hexadecimal digits followed by exactly `suffix`. */
bool parse_hash(const char *text, const char *suffix, uint64_t *hash);
/* Terminates and returns the first word of `*text`, and advances `*text` to the next. The separators are spaces, tabs,
 * commas and "=". */
char *consume_word(char **text);

/* Returns true, and sets `error` to say so, if the file at `path` is an unresolved Git LFS pointer. */
bool is_lfs_pointer(const char *path, struct dp2_error *error);

#endif

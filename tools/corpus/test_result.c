#include "corpus/test_result.h"

#include <assert.h>
#include <stdlib.h>

const char *const test_status_names[TEST_STATUS_COUNT] = {"failed", "updated", "failed as expected", "passed"};

const char *get_string_member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_t *result_create(const char *name)
{
    return json_pack("{so ss s[] s[]}", "name", json_text(name), "verdict", test_status_names[TEST_FAILED], "findings",
                     "notes");
}

void result_set_status(json_t *result, enum test_status test_status)
{
    assert(test_status < TEST_STATUS_COUNT);
    json_object_set_new(result, "verdict", json_string(test_status_names[test_status]));
}

json_t *result_add_failure(json_t *result, const char *text)
{
    json_t *failure = json_pack("{so}", "text", json_text(text));
    return json_array_append_new(json_object_get(result, "findings"), failure) == 0 ? failure : NULL;
}

void result_add_note(json_t *result, const char *text)
{
    json_array_append_new(json_object_get(result, "notes"), json_text(text));
}

json_t *check_run_complete(json_t *run, struct dp2_error *error)
{
    if (run && !memory_get_failure_count())
        return run;
    if (memory_get_failure_count() || !error->status)
        dp2_fail_out_of_memory(error);
    json_decref(run);
    return NULL;
}

enum test_status result_get_status(const json_t *result)
{
    enum test_status test_status = TEST_PASSED;
    while (test_status != TEST_FAILED &&
           strcmp(get_string_member(result, "verdict"), test_status_names[test_status]) != 0)
        test_status--;
    return test_status;
}

void corpus_count_results(const json_t *run, size_t counts[TEST_STATUS_COUNT], struct string_buffer *summary)
{
    const json_t *captures = json_object_get(run, "captures");
    memset(counts, 0, TEST_STATUS_COUNT * sizeof *counts);
    for (size_t i = 0; i < json_array_size(captures); i++)
        counts[result_get_status(json_array_get(captures, i))]++;
    string_append(summary, "%zu passed, %zu failed", counts[TEST_PASSED], counts[TEST_FAILED]);
    for (enum test_status test_status = TEST_UPDATED; test_status < TEST_PASSED; test_status++)
        if (counts[test_status])
            string_append(summary, ", %zu %s", counts[test_status], test_status_names[test_status]);
}

static void print_line(FILE *out, const char *prefix, const char *text)
{
    if (!text || !*text)
        return;
    fputs(prefix, out);
    write_terminal_text(out, text, strlen(text));
    fputc('\n', out);
}

void result_print(const json_t *result, FILE *out)
{
    static const char *const labels[TEST_STATUS_COUNT] = {"FAIL ", "UPDATE ", "XFAIL ", "PASS "};
    const json_t *failures = json_object_get(result, "findings"), *notes = json_object_get(result, "notes");
    enum test_status test_status = result_get_status(result);
    print_line(out, labels[test_status], get_string_member(result, "name"));
    for (size_t i = 0; test_status == TEST_FAILED && i < json_array_size(failures); i++) {
        print_line(out, "  ", get_string_member(json_array_get(failures, i), "text"));
        print_line(out, "    ", get_string_member(json_array_get(failures, i), "command"));
    }
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_line(out, "  ", json_string_value(json_array_get(notes, i)));
}

static bool is_printable(const char *word)
{
    char *safe = escape_text(word, strlen(word));
    bool same = safe && strcmp(safe, word) == 0;
    free(safe);
    return same;
}

static void append_shell_word(struct byte_buffer *out, const char *word)
{
    static const char unquoted_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    if (word[strspn(word, unquoted_characters)] == '\0') {
        byte_buffer_printf(out, "%s", word);
        return;
    }
    bool printable = is_printable(word);
    byte_buffer_printf(out, "%s", printable ? "'" : "$'");
    for (const char *c = word; *c; c++) {
        if (!printable && !strchr(unquoted_characters, *c))
            byte_buffer_printf(out, "\\x%02x", (unsigned char)*c);
        else if (*c == '\'')
            byte_buffer_printf(out, "'\\''");
        else
            byte_buffer_append(out, c, 1);
    }
    byte_buffer_printf(out, "'");
}

char *format_play_command(const char *path, const struct player_seek_target *target, const uint32_t pixel[2],
                          const char *const *forced_states)
{
    struct byte_buffer line = {0}, *out = &line;
    byte_buffer_printf(out, "%s", *path == '-' ? "dp2 play ./" : "dp2 play ");
    append_shell_word(out, path);
    byte_buffer_printf(out, " --frame %u", target->frame);
    if (target->kind == PLAYER_DRAW)
        byte_buffer_printf(out, " --draw %u", target->draw);
    if (pixel)
        byte_buffer_printf(out, " --at %u,%u", pixel[0], pixel[1]);
    for (; forced_states && *forced_states; forced_states++) {
        byte_buffer_printf(out, " --set ");
        append_shell_word(out, *forced_states);
    }
    return memory_check_allocation(byte_buffer_detach_string(out));
}

/* The description of a command, from which its option parser, --help, the man page and bash completion are generated.
 * Each commands/cmd_NAME.c defines NAME_command, whose options point to that file's variables, which hold the
 * defaults. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "frame_list.h"
#include "image.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum exit_status {
    STATUS_SUCCESS,      /* completed, possibly with warnings */
    STATUS_FAILED_CHECK, /* completed, but a comparison, check or call failed */
    STATUS_ERROR         /* could not complete */
};

struct command_option {
    const char *name;  /* "frames" for --frames; NULL ends a table */
    const char *value; /* the name of the value in --help, such as "LIST"; NULL for a flag or a choice */
    const char *help;  /* lower case, with the default if there is one */
    char letter;       /* the short form, or 0 */
    bool required;
    bool *is_present; /* if not NULL, set when the option is on the command line */

    /* The destination of the value. Exactly one of these seven members is set. */
    bool *flag;
    const char **text;
    const char **output; /* a path to write, refused if it is the same file as an operand */
    uint32_t *number;    /* decimal or 0x hexadecimal; with choices, the index of the word */
    struct frame_list *frames;
    struct pixel *pixel;
    const char *(*parse)(const char *text); /* returns NULL, or what was expected: "bytes or words" */

    uint32_t min, max;          /* of a number; a max of 0 means UINT32_MAX */
    const char *const *choices; /* NULL-terminated */
};

/* Selects the shared options (shared_options.h) that a command accepts. */
enum command_kind {
    COMMAND_READS,  /* --max-memory */
    COMMAND_RENDERS /* --max-memory, --threads, --isa, --set and --max-work */
};

struct command {
    const char *name;
    const char *operands;    /* a word for each, such as "A B"; "A [B]" lets the last be NULL */
    const char *summary;     /* lower case, for the list of commands */
    const char *description; /* sentences; lines are wrapped when shown, and \n starts a new one */
    const char *example;     /* one or more whole command lines */
    enum command_kind kind;
    const struct command_option *options; /* may be NULL */
    /* Prints results to stdout without checking each write: main checks the stream afterwards. */
    enum exit_status (*run)(char *const *operands);
};

extern const struct command play_command, render_command, bench_command, info_command, dump_command, import_command,
    pixel_command, state_command, check_command, disasm_command, asm_command, test_command, diff_command, trim_command,
    reduce_command;

/* Every command, in the order of --help; NULL-terminated. */
extern const struct command *const commands[];

enum { COMMAND_MAX_OPTIONS = 32 };

/* Fills `list` with the options of `command`, followed by the shared options that it accepts. Returns their count. */
size_t command_list_options(const struct command *command, const struct command_option *list[COMMAND_MAX_OPTIONS]);

/* Parses the arguments after `argv[0]`, the name of `command`, and runs it. A usage error returns STATUS_ERROR. */
enum exit_status command_run(const struct command *command, int argc, char **argv);

/* Parses exactly `count` `numbers` from `text`, with `separator` between them, as in "3,4" or "1/8". Returns false if
 * `text` has another form. */
bool parse_numbers(const char *text, char separator, uint32_t *numbers, size_t count);

#endif

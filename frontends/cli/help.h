/* Formats the command descriptions as --help, a man page and bash completion. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "command.h"

#include <stdio.h>

struct help_line {
    char text[256];
};

/* Returns the value name of `option`: "LIST", "color|depth|stencil" for a choice, or "" for a flag. */
struct help_line format_value_name(const struct command_option *option);

/* Prints the one-line synopsis of `command` to `out`. */
void print_usage(FILE *out, const struct command *command);
/* Prints the list of commands and exit statuses to `out`. */
void print_overview(FILE *out);
/* Prints the description, options and example of `command` to stdout. */
void print_command_help(const struct command *command);
/* Prints the man page to stdout, as roff. */
void print_man_page(void);
/* Prints the bash completion script to stdout. */
void print_bash_completion(void);

#endif

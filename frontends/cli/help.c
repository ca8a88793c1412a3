#include "help.h"

#include "shared_options.h"

#include <assert.h>
#include <string.h>

enum { PAGE_WIDTH = 80, OPTION_COLUMN = 26 };

static const char tagline[] = "play, debug and test captures of Direct3D's DrawPrimitives2 stream";

static const char conventions[] = "A capture may be plain, gzip or text (.dp2s). Frames and draws count from 0, draws "
                                  "within their frame. A frame list is like 0,5,9-12.";

static const char *const status_meanings[] = {
    [STATUS_SUCCESS] = "success, possibly with warnings",
    [STATUS_FAILED_CHECK] = "completed with failures: frames differ, check found an error, or images may be incorrect",
    [STATUS_ERROR] = "error: invalid usage, unreadable input, a missing frame, an exceeded limit or a failed write",
};

static void append_text(struct help_line *line, const char *before, const char *text)
{
    assert(strlen(line->text) + strlen(before) + strlen(text) < sizeof line->text);
    stpcpy(stpcpy(strchr(line->text, '\0'), before), text);
}

struct help_line format_value_name(const struct command_option *option)
{
    struct help_line name = {""};
    for (size_t i = 0; option->choices && option->choices[i]; i++)
        append_text(&name, i ? "|" : "", option->choices[i]);
    if (!option->choices && option->value)
        append_text(&name, "", option->value);
    return name;
}

/* Returns text like "-o, --output DIR". */
static struct help_line format_option_heading(const struct command_option *option)
{
    struct help_line heading = {""};
    if (option->letter)
        snprintf(heading.text, sizeof heading.text, "-%c, ", option->letter);
    append_text(&heading, "--", option->name);
    if (!option->flag)
        append_text(&heading, " ", format_value_name(option).text);
    return heading;
}

/* Returns text like "dp2 render CAP -o DIR [OPTION]...". */
static struct help_line format_synopsis(const struct command *command)
{
    struct help_line line = {"dp2"};
    append_text(&line, " ", command->name);
    append_text(&line, " ", command->operands);
    for (const struct command_option *option = command->options; option && option->name; option++) {
        if (!option->required)
            continue;
        if (option->letter)
            append_text(&line, " -", (char[]){option->letter, '\0'});
        else
            append_text(&line, " --", option->name);
        append_text(&line, " ", format_value_name(option).text);
    }
    append_text(&line, " ", "[OPTION]...");
    return line;
}

/* Prints `text` starting at `column`, and continues at `indent` after each line break. */
static void print_wrapped_text(FILE *out, int column, int indent, const char *text)
{
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column > indent ? 1 : indent - column, "", length, text);
        text += length;
        if (*text == '\n') {
            fputc('\n', out);
            column = 0;
        }
        text += *text != '\0';
    }
    fputc('\n', out);
}

static void print_row(FILE *out, const char *heading, int indent, const char *text)
{
    int column = fprintf(out, "  %s", heading);
    if (column + 2 > indent) {
        fputc('\n', out);
        column = 0;
    }
    print_wrapped_text(out, column, indent, text);
}

void print_usage(FILE *out, const struct command *command)
{
    fprintf(out, "Usage: %s\n", format_synopsis(command).text);
}

void print_overview(FILE *out)
{
    fprintf(out, "dp2: %s\n\nUsage: dp2 COMMAND [OPERAND]... [OPTION]...\n\nCommands:\n", tagline);
    for (const struct command *const *command = commands; *command; command++)
        print_row(out, (*command)->name, 10, (*command)->summary);
    fputc('\n', out);
    print_wrapped_text(out, 0, 0, conventions);
    fputs("\nExit status:\n", out);
    for (int status = STATUS_SUCCESS; status <= STATUS_ERROR; status++)
        print_row(out, (char[]){(char)('0' + status), '\0'}, 5, status_meanings[status]);
    fputs("\n'dp2 COMMAND --help' gives a command's options and an example; 'dp2 --version'\nthe version.\n", out);
}

void print_command_help(const struct command *command)
{
    print_usage(stdout, command);
    putchar('\n');
    print_wrapped_text(stdout, 0, 0, command->description);
    puts("\nOptions:");
    const struct command_option *options[COMMAND_MAX_OPTIONS];
    size_t count = command_list_options(command, options);
    for (size_t i = 0; i < count; i++)
        print_row(stdout, format_option_heading(options[i]).text, OPTION_COLUMN, options[i]->help);
    fputs("\nExample:\n  ", stdout);
    for (const char *c = command->example; *c; c++)
        fputs(*c == '\n' ? "\n  " : (char[]){*c, '\0'}, stdout);
    putchar('\n');
}

/* Prints the roff `request`, followed by `text` with all roff syntax escaped. */
static void print_roff_text(const char *save_options, const char *text)
{
    printf("%s\n\\&", save_options);
    for (; *text; text++) {
        switch (*text) {
        case '-': fputs("\\-", stdout); break;
        case '\\': fputs("\\e", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        case '\n': fputs("\n.br\n\\&", stdout); break;
        default: putchar(*text);
        }
    }
    putchar('\n');
}

static void print_roff_options(const struct command_option *options)
{
    for (const struct command_option *option = options; option && option->name; option++) {
        print_roff_text(".TP\n.B", format_option_heading(option).text);
        print_roff_text(".", option->help);
    }
}

void print_man_page(void)
{
    printf(".TH DP2 1 \"\" \"dp2emu %s\"\n.nh\n.ad l\n.SH NAME\ndp2 \\- %s\n", DP2EMU_VERSION, tagline);
    print_roff_text(".SH SYNOPSIS", "dp2 COMMAND [OPERAND]... [OPTION]...");
    print_roff_text(".SH DESCRIPTION", conventions);
    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++) {
        print_roff_text(".SS", format_synopsis(*command).text);
        print_roff_text(".PP", (*command)->description);
        print_roff_options((*command)->options);
        print_roff_text(".PP\nExample:\n.RS\n.EX", (*command)->example);
        puts(".EE\n.RE");
    }
    puts(".SH OPTIONS\nEvery command takes:");
    print_roff_options(reading_options);
    puts(".PP\nEvery command that renders takes:");
    print_roff_options(rendering_options);
    puts(".SH EXIT STATUS");
    for (int status = STATUS_SUCCESS; status <= STATUS_ERROR; status++) {
        printf(".TP\n.B %d\n", status);
        print_roff_text(".", status_meanings[status]);
    }
    print_roff_text(".SH FILES",
                    DP2EMU_DATADIR "/dp2emu/sample.dp2 is a capture to try the commands on.\n" DP2EMU_DATADIR
                                   "/doc/dp2emu/README.md is the start of the manual.");
}

static void print_completion_case(const struct command *command)
{
    const struct command_option *options[COMMAND_MAX_OPTIONS];
    size_t count = command_list_options(command, options);
    printf("    %s)\n        case $3 in\n", command->name);
    for (size_t i = 0; i < count; i++) {
        if (!options[i]->choices)
            continue;
        printf("        --%s) words='", options[i]->name);
        for (const char *const *choice = options[i]->choices; *choice; choice++)
            printf("%s ", *choice);
        puts("' ;;");
    }
    fputs("        *) [[ $2 == -* ]] && words='", stdout);
    for (size_t i = 0; i < count; i++)
        printf("--%s ", options[i]->name);
    puts("--help' ;;\n        esac ;;");
}

void print_bash_completion(void)
{
    fputs("_dp2()\n{\n    local words=\n    ((COMP_CWORD == 1)) && words='", stdout);
    for (const struct command *const *command = commands; *command; command++)
        printf("%s ", (*command)->name);
    puts("--help --version' || case ${COMP_WORDS[1]} in");
    for (const struct command *const *command = commands; *command; command++)
        print_completion_case(*command);
    puts("    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
         "complete -o default -F _dp2 dp2");
}

#include "command.h"

#include "help.h"
#include "input_set.h"
#include "messages.h"
#include "name_suggestion.h"
#include "parse_integer.h"
#include "shared_options.h"
#include "string_buffer.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* getopt_long's return value for the long form of option 0. */
enum { FIRST_LONG_OPTION = 256 };

struct parser {
    const struct command *command;
    size_t count;
    const struct command_option *options[COMMAND_MAX_OPTIONS];
    bool is_present[COMMAND_MAX_OPTIONS];
    struct option long_options[COMMAND_MAX_OPTIONS + 2];
    char letters[2 * COMMAND_MAX_OPTIONS + 3];
};

size_t command_list_options(const struct command *command, const struct command_option *list[COMMAND_MAX_OPTIONS])
{
    const struct command_option *tables[] = {
        command->options, command->kind == COMMAND_RENDERS ? rendering_options : NULL, reading_options};
    size_t count = 0;
    for (size_t i = 0; i < sizeof tables / sizeof tables[0]; i++) {
        for (const struct command_option *option = tables[i]; option && option->name; option++) {
            assert(count < COMMAND_MAX_OPTIONS);
            list[count++] = option;
        }
    }
    return count;
}

bool parse_numbers(const char *text, char separator, uint32_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *end = parse_uint32(text, INTEGER_DECIMAL_OR_HEX, &numbers[i]);
        if (!end || *end != (i + 1 < count ? separator : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static bool store_choice(const struct command_option *option, const char *text)
{
    struct name_suggestion suggestion = {.input = text};
    for (uint32_t i = 0; option->choices[i]; i++) {
        name_suggestion_add_candidate(&suggestion, option->choices[i]);
        if (strcasecmp(text, option->choices[i]) == 0) {
            *option->number = i;
            return true;
        }
    }
    print_error("--%s %s: expected %s%s", option->name, text, format_value_name(option).text, suggestion.hint);
    return false;
}

static bool store_number(const struct command_option *option, const char *text)
{
    uint32_t max = option->max ? option->max : UINT32_MAX;
    if (parse_numbers(text, '\0', option->number, 1) && *option->number >= option->min && *option->number <= max)
        return true;
    print_error("--%s %s: expected a number from %u to %u", option->name, text, option->min, max);
    return false;
}

static bool parse_pixel(const char *text, struct pixel *pixel)
{
    uint32_t numbers[2] = {0};
    bool parsed = parse_numbers(text, ',', numbers, 2);
    *pixel = (struct pixel){numbers[0], numbers[1]};
    return parsed;
}

static bool store_option(const struct command_option *option, const char *text)
{
    if (option->is_present)
        *option->is_present = true;
    if (option->number)
        return option->choices ? store_choice(option, text) : store_number(option, text);

    const char *expected = NULL;
    errno = 0;
    if (option->flag)
        *option->flag = true;
    else if (option->parse)
        expected = option->parse(text);
    else if (option->frames)
        expected = frame_list_parse(option->frames, text) ? NULL : "frames and ranges, like 0,5,9-12";
    else if (option->pixel)
        expected = parse_pixel(text, option->pixel) ? NULL : "two numbers, like 320,240";
    else if (*text)
        *(option->output ? option->output : option->text) = text;
    else
        expected = "a value that is not empty";
    if (expected && errno == ENOMEM)
        print_error(MEMORY_MESSAGE);
    else if (expected)
        print_error("--%s %s: expected %s", option->name, text, expected);
    return !expected;
}

static void parser_init(struct parser *parser, const struct command *command)
{
    *parser = (struct parser){.command = command, .letters = ":h"};
    parser->count = command_list_options(command, parser->options);
    char *letter = parser->letters + strlen(parser->letters);
    for (size_t i = 0; i < parser->count; i++) {
        const struct command_option *option = parser->options[i];
        parser->long_options[i] = (struct option){option->name, option->flag ? no_argument : required_argument, NULL,
                                                  FIRST_LONG_OPTION + (int)i};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && !option->flag)
            *letter++ = ':';
    }
    parser->long_options[parser->count] = (struct option){"help", no_argument, NULL, 'h'};
}

static void report_unknown_option(const struct parser *parser, const char *argument)
{
    struct string_buffer name = string_format("%.*s", (int)strcspn(argument, "="), argument);
    struct name_suggestion suggestion = {.input = name.text};
    for (const struct option *option = parser->long_options; option->name; option++)
        name_suggestion_add_candidate(&suggestion, FORMAT_STRING("--%s", option->name));
    print_error("%s has no option %s%s", parser->command->name, argument, suggestion.hint);
}

/* Handles `code`, which getopt_long returned for `argument`. */
static bool handle_option(struct parser *parser, int code, const char *argument)
{
    for (size_t i = 0; i < parser->count; i++) {
        if (code == FIRST_LONG_OPTION + (int)i || code == parser->options[i]->letter) {
            parser->is_present[i] = true;
            return store_option(parser->options[i], optarg);
        }
    }
    if (code == ':')
        print_error("%s needs a value", argument);
    else if (optopt >= FIRST_LONG_OPTION)
        print_error("%s: the option takes no value", argument);
    else if (optopt)
        print_error("%s has no option -%c", parser->command->name, optopt);
    else
        report_unknown_option(parser, argument);
    return false;
}

static bool check_operands(const struct command *command, int count, char *const *operands)
{
    int max_count = 1;
    for (const char *c = command->operands; *c; c++)
        max_count += *c == ' ';
    int min_count = max_count - (strchr(command->operands, '[') != NULL);
    if (count < min_count)
        print_error("%s needs %s", command->name, command->operands);
    else if (count > max_count)
        print_error("%s takes only %s: unexpected operand '%s'", command->name, command->operands, operands[max_count]);
    return count >= min_count && count <= max_count;
}

/* Refuses an output that is an operand, or a PNG that an operand reads. */
static bool check_output_path(const struct command_option *option, char *const *operands)
{
    struct stat status;
    if (stat(*option->output, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    struct input_set inputs = {0};
    bool listed = true;
    for (char *const *operand = operands; listed && *operand; operand++)
        listed = input_set_add_capture(&inputs, *operand);
    bool is_input = input_set_contains(&inputs, *option->output);
    input_set_free(&inputs);
    if (!listed)
        print_error(MEMORY_MESSAGE);
    else if (is_input)
        print_error("%s is the input or a PNG that it reads: give --%s another path", *option->output, option->name);
    return listed && !is_input;
}

static bool check_options(const struct parser *parser, char *const *operands)
{
    for (size_t i = 0; i < parser->count; i++) {
        const struct command_option *option = parser->options[i];
        if (option->required && !parser->is_present[i]) {
            print_error("%s needs --%s %s", parser->command->name, option->name, format_value_name(option).text);
            return false;
        }
        if (option->output && *option->output && !check_output_path(option, operands))
            return false;
    }
    return true;
}

static enum exit_status report_usage_error(const struct command *command)
{
    print_usage(stderr, command);
    fprintf(stderr, "'dp2 %s --help' lists the options.\n", command->name);
    return STATUS_ERROR;
}

enum exit_status command_run(const struct command *command, int argc, char **argv)
{
    struct parser parser;
    parser_init(&parser, command);
    for (int code; (code = getopt_long(argc, argv, parser.letters, parser.long_options, NULL)) != -1;) {
        if (code == 'h') {
            print_command_help(command);
            return STATUS_SUCCESS;
        }
        if (!handle_option(&parser, code, argv[optind - 1]))
            return report_usage_error(command);
    }
    if (!check_operands(command, argc - optind, argv + optind) || !check_options(&parser, argv + optind))
        return report_usage_error(command);
    return check_shared_options() ? command->run(argv + optind) : STATUS_ERROR;
}

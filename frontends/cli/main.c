#include "atomic_file.h"
#include "command.h"
#include "help.h"
#include "memory_limit.h"
#include "messages.h"
#include "name_suggestion.h"
#include "shared_options.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

const struct command *const commands[] = {
    &play_command,  &render_command, &bench_command,  &info_command,
    &dump_command,  &import_command, &pixel_command,  &state_command,
    &check_command, &disasm_command, &asm_command,    &test_command,
    &diff_command,  &trim_command,   &reduce_command, NULL,
};

/* Handles SIGPIPE: a reader that exits early, such as head, causes no message. */
static void exit_silently(int signal_number)
{
    (void)signal_number;
    temporary_file_remove_all(); // NOLINT(bugprone-signal-handler,cert-sig30-c): only atomics and unlink
    _exit(STATUS_ERROR);
}

/* Termination signals keep their default action, so that a shell loop stops at Ctrl-C. */
static void install_signal_handlers(void)
{
    static const int termination_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU};
    for (size_t i = 0; i < sizeof termination_signals / sizeof termination_signals[0]; i++) {
        if (signal(termination_signals[i], SIG_DFL) == SIG_IGN)
            signal(termination_signals[i], SIG_IGN);
        else
            install_cleanup_handler(termination_signals[i]);
    }
    signal(SIGPIPE, exit_silently);
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, as on a full disk */
    signal(SIGCHLD, SIG_DFL); /* if a parent left it ignored, wait() would fail */
}

static enum exit_status report_unknown_command(const char *word)
{
    struct name_suggestion suggestion = {.input = word};
    for (const struct command *const *command = commands; *command; command++)
        name_suggestion_add_candidate(&suggestion, (*command)->name);
    static const char *const other_words[] = {"help", "--help", "--version", "--man-page", "--bash-completion"};
    for (size_t i = 0; i < sizeof other_words / sizeof *other_words; i++)
        name_suggestion_add_candidate(&suggestion, other_words[i]);
    return print_error("'%s' is not a command%s", word,
                       suggestion.hint[0] ? suggestion.hint : "; 'dp2 --help' lists them");
}

static enum exit_status dispatch_command(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return STATUS_ERROR;
    }
    const char *word = argv[1];
    bool is_help = strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(word, (*command)->name) == 0)
            return command_run(*command, argc - 1, argv + 1);
        if (is_help && argc > 2 && strcmp(argv[2], (*command)->name) == 0)
            return command_run(*command, 2, (char *[]){argv[2], "--help", NULL});
    }
    if (is_help)
        print_overview(stdout);
    else if (strcmp(word, "--version") == 0)
        puts("dp2 " DP2EMU_VERSION);
    else if (strcmp(word, "--man-page") == 0)
        print_man_page();
    else if (strcmp(word, "--bash-completion") == 0)
        print_bash_completion();
    else
        return report_unknown_command(word);
    return STATUS_SUCCESS;
}

int main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    install_signal_handlers();
    memory_set_budget(&shared.budget);
    enum exit_status status = dispatch_command(argc, argv);
    struct dp2_error error;
    bool written = flush_stream(stdout, "cannot write to standard output", &error);
    print_message_summary();
    if (!written)
        status = print_error("%s", error.message);
    return (int)status;
}

#include "options/help.h"

#include "output/page.h"
#include "version.h"

#include <ctype.h>

enum { HELP_COLUMN = 25, LINE_WIDTH = 80 };

static const char *const headings[OPTION_GROUPS] = {
    [GROUP_OWN] = "Options",
    [GROUP_SELECTION] = "Options that select from the result, in the order in which they act",
    [GROUP_JACOBI] = "Options for --method jacobi",
    [GROUP_CUSPARSE] = "Options for the cusparse back end",
    [GROUP_COMMON] = "Options of every command",
};

static OptionGroup group_of(const Option *option, unsigned scope) {
    if (option->needs == NEEDS_VENDOR)
        return GROUP_CUSPARSE;
    if (option->needs == NEEDS_JACOBI)
        return GROUP_JACOBI;
    if (option->scopes & FOR_ALL)
        return GROUP_COMMON;
    // To trsv and gen, --lower is an option of their own.
    const bool selects = scope & FOR_SELECTING && (option->scopes & FOR_SELECTING) == FOR_SELECTING;
    return selects ? GROUP_SELECTION : GROUP_OWN;
}

bool help_lists(const Option *option, unsigned scope, OptionGroup group) {
    return option->scopes & (scope | FOR_ALL) && group_of(option, scope) == group;
}

// Prints the space or the line break before a word. Returns the column after that word.
static int make_room(FILE *out, int column, int indent, int length) {
    if (column == indent)
        return column + length;
    if (column + 1 + length > LINE_WIDTH) {
        fprintf(out, "\n%*s", indent, "");
        return indent + length;
    }
    fputc(' ', out);
    return column + 1 + length;
}

void help_describe(FILE *out, const Option *option, int indent) {
    int column = indent;
    for (const char *word = option->help; *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        column = make_room(out, column, indent, length);
        fprintf(out, "%.*s", length, word);
        word += length;
    }
    if (option->by_default) {
        make_room(out, column, indent, (int)(strlen("(default: )") + strlen(option->by_default)));
        fprintf(out, "(default: %s)", option->by_default);
    }
    fputc('\n', out);
}

static void print_option(FILE *out, const Option *option) {
    int column = fprintf(out, "  ");
    if (option->letter)
        column += fprintf(out, "-%c, ", option->letter);
    column += fprintf(out, "--%s%s%s", option->name, option->value ? " " : "",
                      option->value ? option->value : "");
    if (column >= HELP_COLUMN - 1) {
        fputc('\n', out);
        column = 0;
    }
    fprintf(out, "%*s", HELP_COLUMN - column, "");
    help_describe(out, option, HELP_COLUMN);
}

static void print_group(FILE *out, unsigned scope, OptionGroup group) {
    int listed = 0;
    for (const Option *option = option_table; option->name; option++) {
        if (!help_lists(option, scope, group))
            continue;
        if (!listed++)
            fprintf(out, "\n%s:\n", headings[group]);
        print_option(out, option);
    }
}

static void print_command(FILE *out, const Command *command) {
    fprintf(out, "Example: %s\n\nUsage: spgpu %s %s\n%c%s.\n", command->example, command->name,
            command->arguments, toupper((unsigned char)*command->summary), command->summary + 1);
    if (command->details)
        fprintf(out, "\n%s", command->details);
}

static void print_commands(FILE *out, CommandList commands) {
    fprintf(out, "Example: %s\n\nCommands, each with its own --help:\n", commands[0]->example);
    for (CommandList listed = commands; *listed; listed++)
        fprintf(out, "  %-10s %s\n", (*listed)->name, (*listed)->summary);
}

Error *help_print(CommandList commands, const Command *command) {
    SCOPED(page_close) Page page = {0};
    TRY(page_open(&page));
    FILE *out = page.stream;
    if (command)
        print_command(out, command);
    else
        print_commands(out, commands);
    // Only these commands run cuSPARSE without being asked to.
    const unsigned scope = command ? command->scope : 0;
    const bool shows_cusparse = scope & (FOR_VERIFY | FOR_BENCH);
    for (OptionGroup group = 0; group < OPTION_GROUPS; group++)
        if (group != GROUP_CUSPARSE || shows_cusparse)
            print_group(out, scope, group);
    fputc('\n', out);
    if (!command || command->operation)
        fputs("The options for --backend cusparse are listed in `spgpu verify --help`.\n", out);
    fputs("The manual is `man spgpu`.\n", out);
    return page_deliver(&page, NULL);
}

Error *help_print_version(void) {
    SCOPED(page_close) Page page = {0};
    TRY(page_open(&page));
    fputs("spgpu " SPGPU_VERSION "\n", page.stream);
    return page_deliver(&page, NULL);
}

// A tool of the build, which turns the tables of commands and options into other programs' formats.
//
//     describe bash | zsh    prints a completion script
//     describe manual        copies the manual page, with its lists of options brought up to date
#include "commands/commands.h"
#include "options/completions.h"
#include "options/help.h"

#include <stdio.h>

// The list after this line in the manual is that of the command or the group that the line names.
static const char MARK[] = ".\\\" options of ";

static const struct {
    const char *name;
    unsigned scope;
    OptionGroup group;
} shared_lists[] = {
    {"all", 0, GROUP_COMMON},
    {"selection", FOR_SELECTING, GROUP_SELECTION},
    {"jacobi", FOR_TRSV, GROUP_JACOBI},
    {"cusparse", FOR_VERIFY, GROUP_CUSPARSE},
};

static void print_option_list(unsigned scope, OptionGroup group) {
    puts(".Bl -tag -width Ds -compact");
    for (const Option *option = option_table; option->name; option++) {
        if (!help_lists(option, scope, group))
            continue;
        printf(".It ");
        if (option->letter)
            printf("Fl %c , ", option->letter);
        printf("Fl -%s", option->name);
        if (option->value)
            printf(" %s %s", strchr(option->value, '|') ? "Cm" : "Ar", option->value);
        putchar('\n');
        help_describe(stdout, option, 0);
    }
    puts(".El");
}

static void print_list_named(const char *name) {
    const Command *command = command_named(name);
    if (command)
        print_option_list(command->scope, GROUP_OWN);
    for (int i = 0; i < LENGTH(shared_lists); i++)
        if (strcmp(name, shared_lists[i].name) == 0)
            print_option_list(shared_lists[i].scope, shared_lists[i].group);
}

static void update_manual(void) {
    char line[1024];
    while (fgets(line, sizeof line, stdin)) {
        fputs(line, stdout);
        if (strncmp(line, MARK, strlen(MARK)) != 0)
            continue;
        line[strcspn(line, "\n")] = '\0';
        print_list_named(line + strlen(MARK));
        while (fgets(line, sizeof line, stdin) && strcmp(line, ".El\n") != 0)
            continue;
    }
}

int main(int argc, char **argv) {
    const char *format = argc == 2 ? argv[1] : "";
    if (strcmp(format, "bash") == 0)
        print_bash_completion(commands());
    else if (strcmp(format, "zsh") == 0)
        print_zsh_completion(commands());
    else if (strcmp(format, "manual") == 0)
        update_manual();
    else
        return EXIT_FAILURE;
    return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

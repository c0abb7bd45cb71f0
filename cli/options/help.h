// What --help and --version print. The manual's lists of options are made the same way.
#pragma once

#include "options/command.h"

#include <stdio.h>

// The lists that options are shown in, in the order of a help page.
typedef enum {
    GROUP_OWN,
    GROUP_SELECTION,
    GROUP_JACOBI,
    GROUP_CUSPARSE,
    GROUP_COMMON,
    OPTION_GROUPS
} OptionGroup;

// Whether a command of this scope shows the option in that list.
bool help_lists(const Option *option, unsigned scope, OptionGroup group);
// Prints what the option does and its default, from column `indent` on, in as many lines as it
// takes.
void help_describe(FILE *out, const Option *option, int indent);

// `command` is NULL for the list of commands.
Error *help_print(CommandList commands, const Command *command);
Error *help_print_version(void);

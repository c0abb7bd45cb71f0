// Prints names and words that come from users and files, and so may hold anything.
#pragma once

#include <stdio.h>

// Replaces control characters, which leaves one line of plain text.
void make_printable(char *text);

// In a terminal's columns.
int text_width(const char *text);

// With control characters replaced.
void print_plain(FILE *stream, const char *text);

// The same, quoted where a shell would need that.
void print_shell_word(FILE *stream, const char *text);

// The names that are not NULL, with commas between them.
void print_names(FILE *stream, const char *const *names, int count);

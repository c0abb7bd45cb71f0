#include "output/text.h"

#include "base/memory.h"
#include "base/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

// C1 controls count too, both as UTF-8 and as the bare bytes that an 8-bit terminal obeys.
void make_printable(char *text) {
    SCOPED(locale_restore) const locale_t old = locale_use_utf8();
    char *next = text;
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t character = (unsigned char)*text;
        const int length = (int)larger(mbtowc(&character, text, (size_t)(end - text)), 1);
        if (iswcntrl((wint_t)character))
            *next++ = '?';
        else
            next = (char *)memmove(next, text, (size_t)length) + length;
        text += length;
    }
    *next = '\0';
}

int text_width(const char *text) {
    SCOPED(locale_restore) const locale_t old = locale_use_utf8();
    int width = 0;
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t character = L'?';
        text += larger(mbtowc(&character, text, (size_t)(end - text)), 1);
        width += (int)larger(wcwidth(character), 0);
    }
    return width;
}

void print_plain(FILE *stream, const char *text) {
    char *copy = strdupa(text);
    make_printable(copy);
    fputs(copy, stream);
}

void print_shell_word(FILE *stream, const char *text) {
    char *word = strdupa(text);
    make_printable(word);
    bool plain = *word;
    for (const char *c = word; *c; c++)
        plain &= isalnum((unsigned char)*c) || strchr("_-+=/.,:", *c);
    fputs(plain ? "" : "'", stream);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", stream);
        else
            fputc(*word, stream);
    }
    fputs(plain ? "" : "'", stream);
}

void print_names(FILE *stream, const char *const *names, int count) {
    for (int i = 0; i < count; i++) {
        fputs(i && names[i] ? ", " : "", stream);
        print_plain(stream, names[i] ? names[i] : "");
    }
}

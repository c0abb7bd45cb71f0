#include "commands/commands.h"
#include "io/names.h"
#include "output/page.h"
#include "output/picture.h"

#include <langinfo.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { PIXELS = 1024, COLUMNS = 80 };
enum { FRAME = 2, LINES_AROUND = 6 }; // the frame, the caption and a prompt

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

static TextStyle style_for(bool to_terminal) {
    setlocale(LC_CTYPE, "");
    const bool unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    setlocale(LC_CTYPE, "C");
    const char *terminal = getenv("TERM");
    if (!unicode)
        return TEXT_ASCII;
    return to_terminal && !is_set("NO_COLOR") && !(terminal && strcmp(terminal, "dumb") == 0)
               ? TEXT_COLOUR
               : TEXT_BLOCKS;
}

// In characters. Only on a terminal is the height held to the screen's.
static Canvas text_canvas(const Options *options, bool to_terminal) {
    struct winsize screen = {0};
    if (to_terminal)
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
    const char *variable = getenv("COLUMNS");
    int64_t columns = options->width ? options->width : screen.ws_col;
    if (!columns)
        columns = variable ? smaller(strtol(variable, NULL, 10), PIXELS) : 0;
    const int width = (int)(columns > 0 ? larger(columns, NARROWEST) : COLUMNS) - FRAME;
    const bool fits_screen = !options->width && screen.ws_row > 2 * LINES_AROUND;
    return (Canvas){width, fits_screen ? screen.ws_row - LINES_AROUND : width / 2, 2};
}

static Error *run(Options *options) {
    const char *output = options->settings.output;
    const bool to_terminal = (!output || strcmp(output, "-") == 0) && isatty(STDOUT_FILENO);
    const bool is_png = output && file_name_has_ending(output, ".png");
    const TextStyle style = style_for(to_terminal);
    const int pixels = (options->width ? options->width : PIXELS) - FRAME;
    Canvas canvas = text_canvas(options, to_terminal);
    if (is_png)
        canvas = (Canvas){pixels, pixels, 1};
    else if (style == TEXT_COLOUR) // a character has two cells
        canvas = (Canvas){canvas.width, 2 * canvas.height, 1};

    SCOPED(spy_plot_free) SpyPlot plot = {0};
    SCOPED(page_close) Page page = {0};
    TRY(spy_plot_of_file(&options->settings, options->words[1], canvas, &plot));
    TRY(page_open(&page));
    TRY(is_png ? picture_print_png(page.stream, &plot)
               : picture_print_text(page.stream, &plot, style, canvas.width + FRAME));
    return page_deliver(&page, output);
}

static Error *settle(Options *options) {
    if (options->word_count != 2)
        return command_usage_error(&spy_command);
    options->request.files[ROLE_A] = options->words[1];
    return options_settle(options, "spy", FOR_SPY, false);
}

const Command spy_command = {
    .name = "spy",
    .arguments = "A",
    .summary = "draw the pattern, shaded by density, as text or as a .png",
    .example = "spgpu spy A.mtx -o A.png",
    .scope = FOR_SPY,
    .output = WRITES_PICTURE,
    .settle = settle,
    .run = run,
};

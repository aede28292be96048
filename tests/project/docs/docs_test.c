/* Keeps the manual true: its code is quoted from files that get compiled, its links lead somewhere, and it
 * names every option. docs/building.md gives the rule for quotes. */
#include "scene/io/path.h"
#include "support/command.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

static const char *next_line(const char *text) {
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* With a line break before and after each line, and no indentation or empty lines. */
static const char *squeezed(const char *text, const char *end) {
    char *lines = keep_until_exit(malloc((size_t)(end - text) + 3)), *at = lines;
    *at++ = '\n';
    for (; text < end; text++)
        if (at[-1] != '\n' || !isspace((unsigned char)*text))
            *at++ = *text;
    if (at[-1] != '\n')
        *at++ = '\n';
    *at = '\0';
    return lines;
}

/* NULL if the runs of lines between the gaps occur in order, else the first run that does not. */
static const char *missing_run(const char *quote, const char *source) {
    source = squeezed(source, strchr(source, '\0'));
    for (const char *start = quote, *line = quote; *start; line = next_line(line)) {
        const char *words = line + strspn(line, " ");
        if (*line && !starts_with(words, "/* ... */") && !starts_with(words, "# ..."))
            continue;
        const char *run = squeezed(start, line);
        if (!(source = strstr(source, run)))
            return run;
        source += strlen(run) - 1;
        start = next_line(line);
    }
    return NULL;
}

/* Headers and shader includes are compiled through others, and CMake files are the build. */
static bool is_built(const char *path) {
    if (dp_path_has_extension(path, ".h") || dp_path_has_extension(path, ".glsl") ||
        strstr(path, "CMakeLists.txt"))
        return true;
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *list = text_of("%.*s/CMakeLists.txt", (int)(slash - path), path);
        if (dp_path_exists(list) && strstr(read_bytes(list, NULL), dp_path_name(path)))
            return true;
    }
    return false;
}

static const char *check_quote(const char *line_before, const char *fence) {
    if (!starts_with(line_before, "<!-- from "))
        return "code needs <!-- from PATH --> on the line before it";
    const char *name = line_before + strlen("<!-- from ");
    const char *path = text_of("%.*s", (int)strcspn(name, " \n"), name);
    if (!dp_path_exists(path) || !is_built(path))
        return text_of("%s is not part of the build", path);
    const char *code = next_line(fence), *end = strstr(code, "```");
    const char *run = missing_run(text_of("%.*s", end ? (int)(end - code) : 0, code), read_bytes(path, NULL));
    return run ? text_of("%s does not have these lines:%s", path, run) : NULL;
}

static const char *check_links(const char *page, const char *line) {
    for (const char *link = line; (link = strstr(link, "](")) && link < next_line(line);) {
        link += 2;
        const char *target = text_of("%.*s", (int)strcspn(link, ")#"), link);
        if (!strstr(target, "://") &&
            !dp_path_exists(text_of("./%.*s%s", (int)(dp_path_name(page) - page), page, target)))
            return text_of("there is no %s", target);
    }
    return NULL;
}

static int count_faults(const char *page, const char *text) {
    int faults = 0, number = 1;
    bool in_code = false;
    for (const char *line = text, *before = text; *line; before = line, line = next_line(line), number++) {
        const char *fault = in_code ? NULL : check_links(page, line), *words = line + strspn(line, " ");
        if (starts_with(words, "```c\n") || starts_with(words, "```cpp\n") ||
            starts_with(words, "```glsl\n") || starts_with(words, "```cmake\n"))
            fault = check_quote(before + strspn(before, " "), line);
        in_code ^= starts_with(words, "```");
        if (fault)
            print_message("%s:%d: %s\n", page, number, fault);
        faults += fault != NULL;
    }
    return faults;
}

static void the_checker_sees_faults(void **state) {
    (void)state;
    assert_null(missing_run("a\n  b\n/* ... */\nd\n", "a\nb\n\nc\n\td"));
    assert_non_null(missing_run("a\nc\n", "a\nb\nc\n"));
    assert_non_null(missing_run("c\n# ...\na\n", "a\nb\nc\n"));
    assert_non_null(missing_run("b\n", "ab\n"));
    assert_int_equal(count_faults("planted", "```c\n```\n[a](absent)\n<!-- from LICENSE -->\n```c\n```\n"),
                     3);
}

static void quotes_and_links_are_true(void **state) {
    (void)state;
    glob_t pages;
    assert_int_equal(glob("{.,docs}/*.md", GLOB_BRACE, NULL, &pages), 0);
    int faults = 0;
    for (size_t i = 0; i < pages.gl_pathc; i++)
        faults += count_faults(pages.gl_pathv[i], read_bytes(pages.gl_pathv[i], NULL));
    globfree(&pages);
    assert_int_equal(faults, 0);
}

static void every_option_is_documented(void **state) {
    (void)state;
    const char *page = read_bytes("docs/commands.md", NULL);
    const char *const commands[] = {"bake", "verify", "inspect", "export", NULL};
    for (const char *const *command = commands; *command; command++) {
        for (const char *at = run_dapple(0, *command, "--help").out; (at = strstr(at, " --")); at++) {
            const char *option = text_of("%.*s", (int)strspn(at + 1, "-abcdefghijklmnopqrstuvwxyz"), at + 1);
            if (!strstr(page, option))
                fail_msg("docs/commands.md lacks %s", option);
        }
    }
}

int main(void) {
    if (chdir(DAPPLE_CHECKOUT) != 0)
        return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_checker_sees_faults),
                                       cmocka_unit_test(quotes_and_links_are_true),
                                       cmocka_unit_test(every_option_is_documented)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

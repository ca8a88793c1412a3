#include "corpus/image_store.h"
#include "corpus/reports.h"

enum { FAILURE_IMAGE_COUNT = 3 };

/* The page loads no resource except its own images. */
static const char page_head[] =
    "<!doctype html>\n"
    "<html lang=en>\n"
    "<meta charset=utf-8>\n"
    "<meta name=viewport content='width=device-width, initial-scale=1'>\n"
    "<style>\n"
    ":root { color-scheme: light dark; --line: #8885; --bad: #d33; --good: #294; --other: #b80; }\n"
    "body { font: 15px/1.45 system-ui, sans-serif; max-width: 90em; margin: 0 auto; padding: 1em 2em 4em; }\n"
    "h1 { font-size: 1.6em; } h2 { font-size: 1.1em; margin: 0; }\n"
    "h2, p, li, td { overflow-wrap: anywhere; }\n"
    "section { border-top: 1px solid var(--line); margin-top: 1.5em; padding-top: 1em; }\n"
    ".verdict { font-weight: 600; color: var(--other); white-space: nowrap; }\n"
    ".failed { color: var(--bad); } .passed { color: var(--good); }\n"
    "code { display: inline-block; padding: .3em .6em; background: #8882; border-radius: 4px; user-select: all; }\n"
    ".pictures { display: grid; grid-template-columns: repeat(4, 1fr); gap: 1em; align-items: start; }\n"
    ".pictures.large { grid-template-columns: 1fr; }\n"
    "@media (max-width: 50em) { .pictures { grid-template-columns: 1fr 1fr; } }\n"
    "figure { margin: 0; min-width: 0; } figcaption { opacity: .75; font-size: .9em; }\n"
    "img { display: block; width: 100%; image-rendering: pixelated; outline: 1px solid var(--line); "
    "cursor: zoom-in; }\n"
    ".large img { cursor: zoom-out; }\n"
    ".wipe { position: relative; } input { width: 100%; margin: .4em 0 0; }\n"
    ".wipe img + img { position: absolute; inset: 0; height: 100%; clip-path: inset(0 0 0 var(--at, 50%)); }\n"
    ".wipe::after { content: ''; position: absolute; inset: 0 auto 0 var(--at, 50%); border-left: 1px solid #fff; }\n"
    "table { border-collapse: collapse; } td { padding: .1em 1.5em .1em 0; }\n"
    "td:last-child { text-align: right; white-space: nowrap; }\n"
    "</style>\n"
    "<script>\n"
    "addEventListener('input', e => e.target.closest('figure').style.setProperty('--at', e.target.value + '%'));\n"
    "addEventListener('click', e => e.target.matches('img') && e.target.closest('.pictures').classList"
    ".toggle('large'));\n"
    "</script>\n";

static bool get_image_names(const json_t *failure, const char *names[FAILURE_IMAGE_COUNT])
{
    for (size_t i = 0; i < FAILURE_IMAGE_COUNT; i++) {
        names[i] = json_string_value(json_array_get(json_object_get(failure, "pictures"), i));
        if (!names[i] || !is_image_name(names[i]))
            return false;
    }
    return true;
}

static void write_image(FILE *out, const char *name, const char *role)
{
    fprintf(out, "<img loading=lazy src=\"" REPORT_IMAGE_DIRECTORY "/%s\" alt=%s>", name, role);
}

static void write_failure(const json_t *failure, FILE *out)
{
    static const char *const roles[FAILURE_IMAGE_COUNT] = {"expected", "actual", "difference"};
    const char *names[FAILURE_IMAGE_COUNT];
    write_escaped(out, "<p>", get_string_member(failure, "text"), "</p>\n");
    write_escaped(out, "<p><code>", get_string_member(failure, "command"), "</code></p>\n");
    if (!get_image_names(failure, names))
        return;
    fputs("<div class=pictures>\n", out);
    for (size_t i = 0; i < FAILURE_IMAGE_COUNT; i++) {
        fprintf(out, "<figure><figcaption>%s</figcaption>", roles[i]);
        write_image(out, names[i], roles[i]);
        fputs("</figure>\n", out);
    }
    fputs("<figure><figcaption>expected | actual</figcaption><div class=wipe>", out);
    write_image(out, names[0], roles[0]);
    write_image(out, names[1], roles[1]);
    fputs("</div><input type=range aria-label='border between expected and actual'></figure>\n</div>\n", out);
}

static void write_status(const json_t *result, FILE *out)
{
    enum test_status test_status = result_get_status(result);
    const char *name = test_status_names[test_status];
    fprintf(out, "<span class=\"verdict %s\">%s</span> ", test_status == TEST_EXPECTED_FAILURE ? "" : name, name);
}

static void write_section(const json_t *result, size_t index, FILE *out)
{
    const json_t *failures = json_object_get(result, "findings");
    fprintf(out, "<section id=c%zu><h2>", index);
    write_status(result, out);
    write_escaped(out, "", get_string_member(result, "name"), "");
    fputs("</h2>\n", out);
    for (size_t i = 0; i < json_array_size(failures); i++)
        write_failure(json_array_get(failures, i), out);
    write_escaped_array(out, "<p>", json_object_get(result, "notes"), "</p>\n");
    fputs("</section>\n", out);
}

static void write_row(const json_t *result, size_t index, FILE *out)
{
    bool has_section = result_get_status(result) != TEST_PASSED;
    fputs("<tr><td>", out);
    write_status(result, out);
    write_escaped(out, has_section ? FORMAT_STRING("<td><a href=#c%zu>", index) : "<td>",
                  get_string_member(result, "name"), has_section ? "</a>" : "");
    fprintf(out, "<td>%.2f s\n", get_seconds(result));
}

/* Writes the results whose status is below `end`, failures first. */
static void write_results_by_status(const json_t *captures, enum test_status end,
                                    void (*write_result)(const json_t *result, size_t index, FILE *out), FILE *out)
{
    for (enum test_status test_status = 0; test_status < end; test_status++)
        for (size_t i = 0; i < json_array_size(captures); i++)
            if (result_get_status(json_array_get(captures, i)) == test_status)
                write_result(json_array_get(captures, i), i, out);
}

void write_html_report(const json_t *run, FILE *out)
{
    const json_t *captures = json_object_get(run, "captures");
    size_t counts[TEST_STATUS_COUNT];
    struct string_buffer summary = {0};
    corpus_count_results(run, counts, &summary);
    json_int_t shard = json_integer_value(json_object_get(run, "shard"));
    json_int_t shard_count = json_integer_value(json_object_get(run, "shards"));
    if (shard > 0 && shard_count > 1)
        string_append(&summary, " in shard %lld of %lld", shard, shard_count);

    fprintf(out, "%s" PAGE_TITLE_PREFIX "%s</title>\n<h1 class=%s>%s</h1>\n", page_head, summary.text,
            test_status_names[counts[TEST_FAILED] ? TEST_FAILED : TEST_PASSED], summary.text);
    write_escaped_array(out, "<p><span class=verdict>warning</span> ", json_object_get(run, "warnings"), "</p>\n");
    fprintf(out, "<details%s><summary>All captures, in %.1f s</summary><table>\n", counts[TEST_FAILED] ? "" : " open",
            get_seconds(run));
    write_results_by_status(captures, TEST_STATUS_COUNT, write_row, out);
    fputs("</table></details>\n", out);
    write_results_by_status(captures, TEST_PASSED, write_section, out);
}

#include "corpus/reports.h"

static void write_test_case(const json_t *result, FILE *out)
{
    const json_t *failures = json_object_get(result, "findings"), *notes = json_object_get(result, "notes");
    enum test_status test_status = result_get_status(result);
    fprintf(out, "<testcase classname=\"dp2\" time=\"%.3f\"", get_seconds(result));
    write_escaped(out, " name=\"", get_string_member(result, "name"), "\"");
    fputs(">", out);
    if (test_status == TEST_FAILED) {
        fputs("<failure", out);
        write_escaped(out, " message=\"", get_string_member(json_array_get(failures, 0), "text"), "\"");
        fputs(">", out);
        for (size_t i = 0; i < json_array_size(failures); i++) {
            write_escaped(out, "", get_string_member(json_array_get(failures, i), "text"), "\n");
            write_escaped(out, "  ", get_string_member(json_array_get(failures, i), "command"), "\n");
        }
        fputs("</failure>", out);
    } else if (test_status == TEST_EXPECTED_FAILURE) {
        fprintf(out, "<skipped message=\"%s\"/>", test_status_names[test_status]);
    }
    if (json_array_size(notes)) {
        fputs("<system-out>", out);
        write_escaped_array(out, "", notes, "\n");
        fputs("</system-out>", out);
    }
    fputs("</testcase>\n", out);
}

void write_junit_report(const json_t *run, FILE *out)
{
    const json_t *captures = json_object_get(run, "captures");
    size_t counts[TEST_STATUS_COUNT];
    corpus_count_results(run, counts, &(struct string_buffer){.length = 0});
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", out);
    fprintf(out,
            "<testsuite name=\"dp2 test\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"%.3f\">\n",
            json_array_size(captures), counts[TEST_FAILED], counts[TEST_EXPECTED_FAILURE], get_seconds(run));
    for (size_t i = 0; i < json_array_size(captures); i++)
        write_test_case(json_array_get(captures, i), out);
    fputs("<system-err>", out);
    write_escaped_array(out, "", json_object_get(run, "warnings"), "\n");
    fputs("</system-err>\n</testsuite>\n</testsuites>\n", out);
}

/* Rendered output never depends on the instruction set or the number of threads. */
#include "fuzz.h"
#include "isa.h"
#include "program.h"

enum { GROUP_COUNT = 10, SEEDS_PER_GROUP = 12 };

static const struct configuration {
    const char *isa_name;
    enum hal_isa isa;
    unsigned threads;
} configurations[] = {{"baseline", HAL_ISA_BASELINE, 3},
                      {"avx2", HAL_ISA_AVX2, 1},
                      {"avx512", HAL_ISA_AVX512, 1},
                      {"best", HAL_ISA_BEST, 7}};

enum { CONFIGURATION_COUNT = sizeof configurations / sizeof configurations[0] };

START_TEST(generated_captures_match_in_all_configurations)
{
    const struct configuration *configuration = &configurations[_i % CONFIGURATION_COUNT];
    uint32_t first_seed = _i / CONFIGURATION_COUNT * SEEDS_PER_GROUP;
    unsigned compared = 0;
    for (uint32_t seed = first_seed; seed < first_seed + SEEDS_PER_GROUP; seed++) {
        struct byte_buffer capture = {0};
        generate_seeded_capture(seed, &capture);
        uint64_t baseline_hash = play_bytes_and_hash(capture.bytes, capture.size, HAL_ISA_BASELINE, 1);
        ck_assert_msg(!baseline_hash || play_bytes_and_hash(capture.bytes, capture.size, configuration->isa,
                                                            configuration->threads) == baseline_hash,
                      "seed %u differs with %s on %u threads", seed, configuration->isa_name, configuration->threads);
        compared += baseline_hash != 0;
        byte_buffer_free(&capture);
    }
    ck_assert_uint_gt(compared, SEEDS_PER_GROUP / 2);
}
END_TEST

START_TEST(sample_frames_match_in_all_configurations)
{
    const char *render = "dp2 render \"$BUILD/sample.dp2\" --frames 0-1";
    const struct configuration *configuration = &configurations[_i];
    struct shell_result result =
        run_shell("%s -o plain --isa baseline --threads 1 && %s -o other --isa %s --threads %u && diff -r plain other",
                  render, render, configuration->isa_name, configuration->threads);
    assert_status(result, 0);
}
END_TEST

START_TEST(unsupported_instruction_set_is_rejected)
{
    struct shell_result result = run_shell("dp2 render \"$BUILD/sample.dp2\" --frames 0 -o frames --isa avx512");
    assert_status(result, 2);
    assert_contains(result.err, "this CPU lacks");
}
END_TEST

void add_tests(TCase *tests)
{
    for (int i = 0; i < GROUP_COUNT * CONFIGURATION_COUNT; i++)
        add_case_for_isa(tests, generated_captures_match_in_all_configurations, i,
                         configurations[i % CONFIGURATION_COUNT].isa);
    for (int i = 0; i < CONFIGURATION_COUNT; i++)
        add_case_for_isa(tests, sample_frames_match_in_all_configurations, i, configurations[i].isa);
    if (hal_isa_is_supported(HAL_ISA_AVX512))
        report_skipped("an_unsupported_instruction_set_is_refused", "this CPU has every instruction set");
    else
        tcase_add_test(tests, unsupported_instruction_set_is_rejected);
}

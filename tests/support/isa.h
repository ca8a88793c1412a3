/* Tests for each instruction set. One that this CPU lacks is reported as skipped. */
#ifndef TESTS_ISA_H
#define TESTS_ISA_H

#include "hal_device.h"
#include "suite.h"

enum { ISA_COUNT = HAL_ISA_AVX512 - HAL_ISA_BASELINE + 1 };

/* The instruction set of the add_isa_test case whose _i is `case_index`. */
static inline enum hal_isa get_test_isa(int case_index)
{
    return (enum hal_isa)(HAL_ISA_BASELINE + case_index % ISA_COUNT);
}

/* Adds case `case_index` of a loop test if this CPU has `isa`, and otherwise reports it as skipped. */
static inline void add_case_for_isa(TCase *tests, const TTest *test, int case_index, enum hal_isa isa)
{
    if (hal_isa_is_supported(isa))
        tcase_add_loop_test(tests, test, case_index, case_index + 1);
    else
        report_skipped(test->name, isa == HAL_ISA_AVX2 ? "this CPU lacks AVX2" : "this CPU lacks AVX-512");
}

/* Adds `variant_count` cases for each instruction set. A case's variant is _i / ISA_COUNT. */
static inline void add_isa_test(TCase *tests, const TTest *test, int variant_count)
{
    for (int i = 0; i < variant_count * ISA_COUNT; i++)
        add_case_for_isa(tests, test, i, get_test_isa(i));
}

#endif

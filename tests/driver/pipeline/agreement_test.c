/* cmdstream and hal share no header, so each has its own copy of these facts. */
#include "dispatch/driver_private.h"
#include "primitive/topology.h"
#include "suite.h"

START_TEST(vertex_counts_agree)
{
    for (uint32_t count = 1; count <= 4; count++)
        ck_assert_uint_eq(dp2_count_vertices(DP2_PT_POINTLIST + _i, count), get_index_count(&topologies[_i], count));
}

static struct dp2_sampler_desc derive_descriptor(uint32_t version, uint32_t mag, uint32_t min, uint32_t mip)
{
    return dp2_sampler_derive(
        &(struct dp2_sampler_states){.directx_version = version,
                                     .mag_filter = drv_convert_filter(version, DP2_TSS_MAGFILTER, mag),
                                     .min_filter = drv_convert_filter(version, DP2_TSS_MINFILTER, min),
                                     .mip_filter = drv_convert_filter(version, DP2_TSS_MIPFILTER, mip),
                                     .max_anisotropy = 4});
}

START_TEST(directx_7_filter_numbers_agree)
{
    for (uint32_t mag = DP2_TEXF_POINT; mag <= DP2_TEXF_CONVOLUTIONMONO; mag++) {
        for (uint32_t min = DP2_TEXF_POINT; min <= DP2_TEXF_CONVOLUTIONMONO; min++) {
            struct dp2_sampler_desc actual = derive_descriptor(7, mag, min, _i),
                                    expected = derive_descriptor(9, mag, min, _i);
            ck_assert_mem_eq(&actual, &expected, sizeof expected);
        }
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, vertex_counts_agree, HAL_POINTS, HAL_TRIANGLE_FAN + 1);
    tcase_add_loop_test(tests, directx_7_filter_numbers_agree, DP2_TEXF_NONE, DP2_TEXF_LINEAR + 1);
}

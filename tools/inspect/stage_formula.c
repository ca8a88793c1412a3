#include "inspect/formatting.h"

#include "dp2_states.h"

#include <assert.h>

/* $0 to $2 stand for the arguments. */
static const char *const formulas[] = {
    [DP2_TOP_DISABLE] = "current",
    [DP2_TOP_SELECTARG1] = "$1",
    [DP2_TOP_SELECTARG2] = "$2",
    [DP2_TOP_MODULATE] = "$1 * $2",
    [DP2_TOP_MODULATE2X] = "$1 * $2 * 2",
    [DP2_TOP_MODULATE4X] = "$1 * $2 * 4",
    [DP2_TOP_ADD] = "$1 + $2",
    [DP2_TOP_ADDSIGNED] = "$1 + $2 - 0.5",
    [DP2_TOP_ADDSIGNED2X] = "($1 + $2 - 0.5) * 2",
    [DP2_TOP_SUBTRACT] = "$1 - $2",
    [DP2_TOP_ADDSMOOTH] = "$1 + $2 - $1 * $2",
    [DP2_TOP_BLENDDIFFUSEALPHA] = "mix($2, $1, diffuse.a)",
    [DP2_TOP_BLENDTEXTUREALPHA] = "mix($2, $1, texture.a)",
    [DP2_TOP_BLENDFACTORALPHA] = "mix($2, $1, tfactor.a)",
    [DP2_TOP_BLENDTEXTUREALPHAPM] = "$1 + $2 * (1 - texture.a)",
    [DP2_TOP_BLENDCURRENTALPHA] = "mix($2, $1, current.a)",
    [DP2_TOP_PREMODULATE] = "$1, premodulating the next stage",
    [DP2_TOP_MODULATEALPHA_ADDCOLOR] = "$1 + $1.a * $2",
    [DP2_TOP_MODULATECOLOR_ADDALPHA] = "$1 * $2 + $1.a",
    [DP2_TOP_MODULATEINVALPHA_ADDCOLOR] = "$1 + (1 - $1.a) * $2",
    [DP2_TOP_MODULATEINVCOLOR_ADDALPHA] = "(1 - $1) * $2 + $1.a",
    [DP2_TOP_BUMPENVMAP] = "current; the texture bumps the next stage",
    [DP2_TOP_BUMPENVMAPLUMINANCE] = "current; the texture bumps and lights the next stage",
    [DP2_TOP_DOTPRODUCT3] = "dot($1 * 2 - 1, $2 * 2 - 1)",
    [DP2_TOP_MULTIPLYADD] = "$0 + $1 * $2",
    [DP2_TOP_LERP] = "mix($2, $1, $0)",
};

static void add_argument(struct string_buffer *buffer, uint32_t argument)
{
    static const char *const sources[] = {"diffuse", "current", "texture", "tfactor", "specular", "temp", "constant"};
    uint32_t source = argument & DP2_TA_SELECTMASK;
    assert(source < sizeof sources / sizeof *sources);
    bool complement = argument & DP2_TA_COMPLEMENT;
    string_append(buffer, "%s%s%s%s", complement ? "(1 - " : "", sources[source],
                  argument & DP2_TA_ALPHAREPLICATE ? ".a" : "", complement ? ")" : "");
}

struct string_buffer format_stage_formula(const struct driver_texture_stage *stage, bool alpha)
{
    /* A bump stage has no result. */
    bool is_bump = stage->color.op == DP2_TOP_BUMPENVMAP || stage->color.op == DP2_TOP_BUMPENVMAPLUMINANCE;
    const struct driver_combiner *combiner = alpha && !is_bump ? &stage->alpha : &stage->color;
    assert(combiner->op < sizeof formulas / sizeof *formulas && formulas[combiner->op]);
    struct string_buffer buffer = string_format("%s", stage->writes_temp && !is_bump ? "temp = " : "");
    for (const char *formula = formulas[combiner->op]; *formula; formula++) {
        if (*formula == '$')
            add_argument(&buffer, combiner->args[*++formula - '0']);
        else
            string_append(&buffer, "%c", *formula);
    }
    if (stage->masked && !alpha && !is_bump)
        string_append(&buffer, " where the texture's lowest alpha bit is set, else diffuse");
    return buffer;
}

#include "trim_generator.h"

#include <string.h>

/* Handles 1 to 4 are colour surfaces, 5 and 6 depth buffers, 7 has a palette, 8 mipmaps, 9 is a view and 10 a buffer.
 */
#define CREATE_COLOR(handle) \
    "surface " handle " 8 8 <A8R8G8B8/A8R8G8B8/X8R8G8B8/R5G6B5/A16B16G16R16F/A8R8G8B8 samples=2>"
#define CREATE_DEPTH(handle) "surface " handle " 8 8 <D24S8/D24S8/D16/D24X8>"
#define CREATE_PALETTED "surface 7 2 2 P8 { 0 1 2 3 }"
#define CREATE_MIPMAPPED "surface 8 2 2 levels=2 { $c $c $c $c }"
#define CREATE_BUFFER "buffer 10 { fvf=XYZRHW|DIFFUSE; 0 0 .5 1 $c; 8 0 .5 1 $c; 0 8 .5 1 $c }"
#define CREATE_CONTEXT(handle) "context " handle " version=<7/8/9/9> target=<1/2> depth=<0/5/5>"
#define CREATE_SHADER "CREATEPIXELSHADER 1 {\nps_1_1\n<def c0, 0, 1, 0, 1/def c1, 1, 0, 0, 1>\nmul r0, v0, c0\n}"
#define DRAW "quad $r $c z=<0.25/0.5/0.75> uv=-1,-1,<1,1/2,2/9,9>"

static const char *const prologue[] = {
    CREATE_COLOR("1"),   CREATE_COLOR("2"),   CREATE_COLOR("3"),         CREATE_COLOR("4"),  CREATE_DEPTH("5"),
    CREATE_DEPTH("6"),   CREATE_PALETTED,     CREATE_MIPMAPPED,          "view 9 8 level=1", CREATE_BUFFER,
    CREATE_CONTEXT("2"), CREATE_CONTEXT("1"), "CREATEQUERY 1 OCCLUSION",
};

static const char *const states[] = {
    "TEXTURESTAGESTATE TEXTUREMAP=<0/1/2/3/4/7/8/9>",
    "TEXTURESTAGESTATE TEXTUREMAP=<3/4/7/8/9>",
    "TEXTURESTAGESTATE <MAGFILTER/MINFILTER/MIPFILTER>=<POINT/LINEAR>",
    "TEXTURESTAGESTATE <ADDRESS/ADDRESSU/ADDRESSV>=<WRAP/CLAMP/BORDER> BORDERCOLOR=$c",
    "TEXTURESTAGESTATE <COLOROP/ALPHAOP>=<MODULATE/ADD/SELECTARG1/SELECTARG2>",
    "RENDERSTATE <TEXTUREMAG=LINEAR/TEXTUREMAG=NEAREST/TEXTUREADDRESS=MIRROR/TEXTUREHANDLE=3/WRAPU=1/WRAPV=1/WRAP0=0>",
    "RENDERSTATE TEXTUREMAPBLEND=<MODULATE/DECAL/ADD/MODULATEMASK>",
    "RENDERSTATE <FILLMODE=SOLID/FILLMODE=WIREFRAME/COLORWRITEENABLE=5/COLORWRITEENABLE=15/COLORKEYENABLE=1>",
    "RENDERSTATE ALPHABLENDENABLE=<0/1> SRCBLEND=SRCALPHA DESTBLEND=<ONE/INVSRCALPHA>",
    "RENDERSTATE ZFUNC=<ALWAYS/LESS/GREATEREQUAL> ZWRITEENABLE=<0/1>",
    "RENDERSTATE STENCILENABLE=<0/1> STENCILPASS=INCR STENCILFUNC=<ALWAYS/EQUAL> STENCILWRITEMASK=<1/255>",
    "<VIEWPORTINFO 0 0 8 8/VIEWPORTINFO 1 2 5 4/SETSCISSORRECT $r/RENDERSTATE SCISSORTESTENABLE=1>",
    "SETPIXELSHADER <0/0/1>",
    "SETPIXELSHADERCONST 0 { <1/0.5> <1/0.5> 1 1 }",
    "SETSTREAMSOURCE 0 10 20",
};

static const char *const actions[] = {
    DRAW,
    DRAW,
    DRAW,
    DRAW,
    "$s\n" DRAW,
    "$s\n" DRAW,
    "$s",
    "$s",
    "SETVERTEXSHADER XYZRHW|DIFFUSE\nDRAWPRIMITIVE TRIANGLELIST 0 1",
    "CLEAR color=$c depth=<1/0.5> stencil=<0/1>",
    "CLEAR <TARGET/ZBUFFER/STENCIL>|COMPUTERECTS color=$c depth=<1/0.5> stencil=<0/1>",
    "CLEAR <TARGET/ZBUFFER/STENCIL> color=$c depth=<1/0.5> stencil=<0/1> { $r }",
    "SETRENDERTARGET <1/2/3/4/8/9> <0/5/6>",
    "SETRENDERTARGET <3/4> <0/6>\n<CLEAR color=$c/CLEAR TARGET color=$c { $r }/quad $r $c>\nSETRENDERTARGET 1 5",
    "SETRENDERTARGET2 1 <0/0/4>",
    "BLT source=<1/2/3/4/7> source_rect=0,0,2,2 dest=<1/2/3/4> dest_rect=$r",
    "<COLORFILL 3 $r $c/COLORFILL 9 0,0,1,1 $c/TEXBLT dest=4 source=3 rect=$r>",
    "data <8 2 2 8 depth=1 { $c $c $c $c }/8 1 1 4 level=1 depth=1 { $c }/7 2 2 2 depth=1 { u8 3 2 1 0 }/10 4 1 4 x=16 "
    "depth=1 { $c }>",
    "<UPDATEPALETTE 1 0 { $c $c $c }/UPDATEPALETTE 2 1 { $c }/SETPALETTE 1 0 7/SETPALETTE 2 0 7/palette 7 { $c $c }>",
    "<property 7 SOURCE_KEY 1/property 7 SOURCE_KEY_OFF 0/SETTEXLOD 8 1/SETTEXLOD 8 0>",
    "<property 8 AUTO_MIPMAPS 1/property 8 AUTO_MIPMAPS 0/GENERATEMIPSUBLEVELS 8 POINT/GENERATEMIPSUBLEVELS 8 LINEAR>",
    "free <3/4/6/7/8/9/10>",
    CREATE_COLOR("<2/3/4>"),
    CREATE_DEPTH("<5/6>"),
    "buffer <3/4/6/7/8/9> { fvf=XYZRHW; 0 0 .5 1 }",
    "<" CREATE_PALETTED "/" CREATE_MIPMAPPED "/" CREATE_BUFFER ">",
    "view <9/9/4> 8 level=<0/1>",
    "<call 1/call 1/call 2/destroy 2>",
    CREATE_CONTEXT("<1/2>"),
    CREATE_SHADER,
    "DELETEPIXELSHADER 1",
    "STATESET BEGIN <1/2>\n$s\n$s\n<STATESET END 1/STATESET END 1/STATESET END 1/$s>",
    "STATESET <EXECUTE 1/EXECUTE 2/EXECUTE 1/CAPTURE 1/CREATE 2 ALL/DELETE 2>",
    "STATESET END 1\nSTATESET EXECUTE <1/2>\n" DRAW,
    "ISSUEQUERY 1 <BEGIN/END>",
};

#define PICK(array, random_state) array[get_random_below(random_state, sizeof(array) / sizeof *(array))]

static void write_variable(FILE *out, char name, uint64_t *random_state)
{
    if (name == 's') {
        expand_pattern(out, PICK(states, random_state), random_state);
    } else if (name == 'c') {
        fprintf(out, "0x%08x", get_random_below(random_state, UINT32_MAX));
    } else {
        for (unsigned i = 0; i < 4; i++)
            fprintf(out, i ? ",%u" : "%u", get_random_below(random_state, 4) + (i < 2 ? 0 : 5));
    }
}

void expand_pattern(FILE *out, const char *pattern, uint64_t *random_state)
{
    for (const char *cursor = pattern; *cursor; cursor++) {
        if (*cursor == '$') {
            write_variable(out, *++cursor, random_state);
        } else if (*cursor == '<') {
            unsigned count = 1;
            for (const char *scan = cursor; *scan != '>'; scan++)
                count += *scan == '/';
            for (unsigned skipped = get_random_below(random_state, count); skipped > 0; skipped--)
                cursor = strchr(cursor + 1, '/');
        } else if (*cursor == '/') {
            cursor = strchr(cursor, '>');
        } else if (*cursor != '>') {
            fputc(*cursor, out);
        }
    }
}

static void write_line(FILE *out, const char *pattern, uint64_t *random_state)
{
    expand_pattern(out, pattern, random_state);
    fputc('\n', out);
}

void generate_frames(FILE *out, unsigned frame_count, uint64_t *random_state)
{
    for (size_t i = 0; i < sizeof prologue / sizeof *prologue; i++)
        write_line(out, prologue[i], random_state);
    for (unsigned frame = 0; frame < frame_count; frame++) {
        for (unsigned remaining_count = get_random_below(random_state, 20); remaining_count > 0; remaining_count--)
            write_line(out, PICK(actions, random_state), random_state);
        write_line(out, "flip <1/1/2>", random_state);
    }
}

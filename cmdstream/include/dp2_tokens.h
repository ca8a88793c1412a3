/* The table of DP2 tokens, and the parser that splits a command buffer into tokens. */
#ifndef DP2_TOKENS_H
#define DP2_TOKENS_H

#include "capture_encoder.h"
#include "dp2_items.h"

/* clang-format off */
enum dp2_opcode {
    DP2_OP_POINTS = 1, DP2_OP_INDEXEDLINELIST, DP2_OP_INDEXEDTRIANGLELIST, DP2_OP_MATRIXLOAD, DP2_OP_MATRIXMULTIPLY,
    DP2_OP_STATETRANSFORM, DP2_OP_STATELIGHT, DP2_OP_RENDERSTATE, DP2_OP_PROCESSVERTICES, DP2_OP_TEXTURELOAD,
    DP2_OP_EXIT, DP2_OP_BRANCHFORWARD, DP2_OP_SPAN, DP2_OP_SETSTATUS,
    DP2_OP_LINELIST = 15, DP2_OP_LINESTRIP, DP2_OP_INDEXEDLINESTRIP, DP2_OP_TRIANGLELIST, DP2_OP_TRIANGLESTRIP,
    DP2_OP_INDEXEDTRIANGLESTRIP, DP2_OP_TRIANGLEFAN, DP2_OP_INDEXEDTRIANGLEFAN, DP2_OP_TRIANGLEFAN_IMM,
    DP2_OP_LINELIST_IMM, DP2_OP_TEXTURESTAGESTATE, DP2_OP_INDEXEDTRIANGLELIST2, DP2_OP_INDEXEDLINELIST2,
    DP2_OP_VIEWPORTINFO, DP2_OP_WINFO,
    DP2_OP_SETPALETTE = 30, DP2_OP_UPDATEPALETTE, DP2_OP_ZRANGE, DP2_OP_SETMATERIAL, DP2_OP_SETLIGHT,
    DP2_OP_CREATELIGHT, DP2_OP_SETTRANSFORM, DP2_OP_EXT, DP2_OP_TEXBLT, DP2_OP_STATESET, DP2_OP_SETPRIORITY,
    DP2_OP_SETRENDERTARGET, DP2_OP_CLEAR, DP2_OP_SETTEXLOD, DP2_OP_SETCLIPPLANE,
    DP2_OP_CREATEVERTEXSHADER = 45, DP2_OP_DELETEVERTEXSHADER, DP2_OP_SETVERTEXSHADER, DP2_OP_SETVERTEXSHADERCONST,
    DP2_OP_SETSTREAMSOURCE, DP2_OP_SETSTREAMSOURCEUM, DP2_OP_SETINDICES, DP2_OP_DRAWPRIMITIVE,
    DP2_OP_DRAWINDEXEDPRIMITIVE, DP2_OP_CREATEPIXELSHADER, DP2_OP_DELETEPIXELSHADER, DP2_OP_SETPIXELSHADER,
    DP2_OP_SETPIXELSHADERCONST, DP2_OP_CLIPPEDTRIANGLEFAN, DP2_OP_DRAWPRIMITIVE2, DP2_OP_DRAWINDEXEDPRIMITIVE2,
    DP2_OP_DRAWRECTPATCH, DP2_OP_DRAWTRIPATCH, DP2_OP_VOLUMEBLT, DP2_OP_BUFFERBLT, DP2_OP_MULTIPLYTRANSFORM,
    DP2_OP_ADDDIRTYRECT, DP2_OP_ADDDIRTYBOX,
    DP2_OP_CREATEVERTEXSHADERDECL = 71, DP2_OP_DELETEVERTEXSHADERDECL, DP2_OP_SETVERTEXSHADERDECL,
    DP2_OP_CREATEVERTEXSHADERFUNC, DP2_OP_DELETEVERTEXSHADERFUNC, DP2_OP_SETVERTEXSHADERFUNC,
    DP2_OP_SETVERTEXSHADERCONSTI,
    DP2_OP_SETSCISSORRECT = 79, DP2_OP_SETSTREAMSOURCE2, DP2_OP_BLT, DP2_OP_COLORFILL, DP2_OP_SETVERTEXSHADERCONSTB,
    DP2_OP_CREATEQUERY, DP2_OP_SETRENDERTARGET2, DP2_OP_SETDEPTHSTENCIL, DP2_OP_RESPONSECONTINUE, DP2_OP_RESPONSEQUERY,
    DP2_OP_GENERATEMIPSUBLEVELS, DP2_OP_DELETEQUERY, DP2_OP_ISSUEQUERY,
    DP2_OP_SETPIXELSHADERCONSTI = 93, DP2_OP_SETPIXELSHADERCONSTB, DP2_OP_SETSTREAMSOURCEFREQ, DP2_OP_SURFACEBLT,
    DP2_OP_SETCONVOLUTIONKERNELMONO, DP2_OP_COMPOSERECTS
};
/* clang-format on */

enum { DP2_TOKEN_HEADER_BYTES = 4, DP2_MAX_COUNT = 0xFFFF, DP2_MAX_TRAILING_SECTIONS = 2 };

/* `count` numbers of `bytes` bytes each. A list of fields ends with one that has no name. */
struct dp2_field {
    const char *name;
    uint8_t offset, bytes, count;
    uint8_t type; /* enum dp2_type */
};

struct dp2_struct_layout {
    uint32_t bytes;
    const struct dp2_field *fields;
};

/* A field that is a member of a structure: one number, or several of 32 bits. */
#define DP2_NAMED_FIELD(name, structure, member, type)                                                            \
    {                                                                                                             \
        name, offsetof(structure, member), DP2_SIZEOF(structure, member) < 4 ? DP2_SIZEOF(structure, member) : 4, \
            (DP2_SIZEOF(structure, member) + 3) / 4, DP2_TYPE_##type                                              \
    }
#define DP2_SIZEOF(structure, member) sizeof((structure *)0)->member
#define DP2_FIELD(structure, member, type) DP2_NAMED_FIELD(#member, structure, member, type)

enum dp2_trailing_content {
    DP2_TRAILING_FIELDS,
    DP2_TRAILING_BYTES,
    DP2_TRAILING_SHADER,
    DP2_TRAILING_DX8_DECLARATION
};

/* Variable-length data after an item: a number of units that the fields of the item determine. */
struct dp2_trailing_data {
    const char *name;
    enum dp2_trailing_content content;
    struct dp2_struct_layout unit;
    const struct dp2_field *length; /* holds the unit count plus `length_bias`; NULL for one unit */
    uint32_t length_bias;
    const struct dp2_field *selector; /* if set, the data is present when (selector & mask) == match */
    uint32_t mask, match;
};

enum dp2_token_flag {
    DP2_TOKEN_DRAW = 1 << 0,         /* the token is one draw */
    DP2_TOKEN_DRAW_ITEMS = 1 << 1,   /* each item is a draw */
    DP2_TOKEN_RECORDED = 1 << 2,     /* is captured by a state set that is being recorded */
    DP2_TOKEN_INLINE = 1 << 3,       /* vertices follow the payload header, at an aligned address */
    DP2_TOKEN_ONE_ITEM = 1 << 4,     /* has one item regardless of its count */
    DP2_TOKEN_EXECUTE = 1 << 5,      /* exists only in execute buffers */
    DP2_TOKEN_RUNTIME_ONLY = 1 << 6, /* an execute buffer token that only the runtime can execute */
    DP2_TOKEN_RESPONSE = 1 << 7      /* is sent only from the driver to the runtime */
};

/* A payload is the payload header, then max(count + extra_items, min_items) items, each with its trailing data. */
struct dp2_token_info {
    const char *name; /* without D3DDP2OP_; NULL if the opcode is unassigned */
    uint8_t version;  /* the first DirectX version that has the token */
    uint8_t flags;
    uint8_t primitive; /* enum dp2_primitive, if the opcode determines it */
    uint8_t extra_items, min_items;
    struct dp2_struct_layout payload_header, item;
    const struct dp2_trailing_data *trailing_data; /* NULL, or a list that ends with an unnamed entry */
};

extern const struct dp2_token_info dp2_tokens[256];

/* Sets `opcode` to the token that matches `name` by dp2_name_matches. Returns false if none does. */
bool dp2_find_token(const char *name, uint8_t *opcode);
/* Returns the number of vertices or indices in `primitive_count` primitives of `type`, or 0 if `type` is unknown. */
uint64_t dp2_count_vertices(uint32_t type, uint32_t primitive_count);
/* Returns the number of complete primitives of `type` in `vertex_count` vertices, or 0 if `type` is unknown. */
uint32_t dp2_count_primitives(enum dp2_primitive type, uint64_t vertex_count);
/* Returns element `index` of `field` in the structure at `bytes`. `index` is less than `field->count`. */
uint32_t dp2_get_field_value(const struct dp2_field *field, const uint8_t *bytes, unsigned index);
/* Returns true if the fields of `item` select `trailing`, even with a length of 0. */
bool dp2_has_trailing_data(const struct dp2_trailing_data *trailing, const uint8_t *item);
/* Returns the size in bytes of `trailing` after `item`, or 0 if it is absent. */
uint64_t dp2_get_trailing_bytes(const struct dp2_trailing_data *trailing, const uint8_t *item);

/* A complete token. Its pointers and sizes are within the command buffer. */
struct dp2_token {
    uint8_t opcode, reserved;
    uint16_t count;
    uint32_t offset, bytes;        /* from the first command; including the header */
    const uint8_t *payload_header; /* the start of the payload */
    const uint8_t *items;          /* items, indices or inline vertices */
    uint32_t item_count;           /* CLEAR's unread RECT is not counted; each index of a strip or fan is */
    uint32_t item_bytes;           /* without trailing data; an execute buffer may use a larger stride */
};

enum dp2_stop_reason {
    DP2_STOP_END,
    DP2_STOP_EXIT,         /* an execute buffer's EXIT */
    DP2_STOP_RUNTIME_ONLY, /* an execute buffer's token for the runtime: sets ddrval, but is no error */
    DP2_STOP_UNKNOWN_OPCODE,
    DP2_STOP_TRUNCATED_HEADER,
    DP2_STOP_TRUNCATED_PAYLOAD,
    DP2_STOP_INVALID_SIZE,
    DP2_STOP_INVALID_FVF
};

/* A copy of a parser resumes at the same token, and `offset` may be set to the offset of any token. */
struct dp2_parser {
    const uint8_t *commands;
    uint32_t bytes, offset;
    uint32_t fvf, phase;
    bool execute_buffer;
    bool include_runtime_tokens; /* for listings: return EXIT and runtime-only tokens, and continue */
    /* The result, set when dp2_parse_next_token returns false. */
    enum dp2_stop_reason stop_reason;
    uint32_t ddrval, error_offset;
};

/* Returns a parser at the first command of the DP2 `record`, whose data must outlive the parser. */
static inline struct dp2_parser dp2_make_call_parser(const struct capture_record *record)
{
    const struct capture_call *call = &record->as.call;
    return (struct dp2_parser){.commands = record->data,
                               .bytes = record->data_bytes,
                               .fvf = call->fvf,
                               .phase = call->phase,
                               .execute_buffer = (call->flags & DP2_CALL_EXECUTEBUFFER) != 0};
}

/* Parses the next `token` and advances `parser`. At the end of the buffer, or at a token that cannot be executed,
 * returns false and sets the result members of `parser`. */
bool dp2_parse_next_token(struct dp2_parser *parser, struct dp2_token *token);
/* Advances `parser` until it stops. Returns false if it stops with an error. */
bool dp2_parse_remaining_tokens(struct dp2_parser *parser);
/* Returns the address after `item` of `token` and its trailing data. */
const uint8_t *dp2_get_next_item(const struct dp2_token *token, const uint8_t *item);
/* Returns why `parser` stopped, with the token name and sizes but not the offset. */
struct dp2_value_string dp2_describe_stop(const struct dp2_parser *parser);

/* Returns true if `parser` stopped at an invalid or truncated token. */
static inline bool dp2_parser_has_error(const struct dp2_parser *parser)
{
    return parser->stop_reason > DP2_STOP_RUNTIME_ONLY;
}

/* Returns the number of draws in `token`. Every tool numbers draws with this function. */
static inline uint32_t dp2_count_draws(const struct dp2_token *token)
{
    unsigned flags = dp2_tokens[token->opcode].flags;
    return flags & DP2_TOKEN_DRAW_ITEMS ? token->item_count : flags & DP2_TOKEN_DRAW;
}

#endif

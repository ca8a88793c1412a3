#include "state/shader.h"

#include "device/device.h"

static void destroy_shader(struct object *object)
{
    struct shader *shader = (struct shader *)object;
    if (shader->delete_opcode)
        dp2_emit_handle(stream_get_builder(object->device->context), shader->delete_opcode, shader->handle);
    byte_buffer_free(&shader->code);
    byte_buffer_free(&shader->declaration);
}

HRESULT shader_copy_bytes(const struct byte_buffer *bytes, void *data, DWORD *size)
{
    if (!size)
        return D3DERR_INVALIDCALL;
    if (data && *size < bytes->size)
        return D3DERR_INVALIDCALL;
    if (data && bytes->size)
        memcpy(data, bytes->bytes, bytes->size);
    *size = bytes->size;
    return D3D_OK;
}

#if DX_VERSION == 9
static HRESULT WINAPI get_function(any_object self, void *data, UINT *size)
{
    return shader_copy_bytes(&self.shader->code, data, (DWORD *)size);
}

static HRESULT WINAPI get_declaration(any_object self, D3DVERTEXELEMENT9 *elements, UINT *count)
{
    const struct byte_buffer *declaration = &self.shader->declaration;
    if (!count)
        return D3DERR_INVALIDCALL;
    *count = declaration->size / sizeof *elements;
    if (elements)
        memcpy(elements, declaration->bytes, declaration->size);
    return D3D_OK;
}

static const IDirect3DVertexShader9Vtbl vertex_vtable = {CHILD_METHODS, .GetFunction = get_function};
static const IDirect3DPixelShader9Vtbl pixel_vtable = {CHILD_METHODS, .GetFunction = get_function};
static const IDirect3DVertexDeclaration9Vtbl layout_vtable = {CHILD_METHODS, .GetDeclaration = get_declaration};
static const struct object_class vertex_class = {&vertex_vtable, {&IID_IDirect3DVertexShader9}, destroy_shader};
static const struct object_class pixel_class = {&pixel_vtable, {&IID_IDirect3DPixelShader9}, destroy_shader};
static const struct object_class layout_class = {&layout_vtable, {&IID_IDirect3DVertexDeclaration9}, destroy_shader};
#else
static const struct object_class vertex_class = {.destroy = destroy_shader};
static const struct object_class pixel_class = {.destroy = destroy_shader};
static const struct object_class layout_class = {.destroy = destroy_shader};
#endif

/* Returns the size of `code` in bytes, by scanning to the end token: the API passes no length. Stops early if the
 * version token is invalid. */
static size_t measure_bytecode(const DWORD *code)
{
    enum { PARAMETER_BIT = 31, DEF_WORDS = 5 };
    size_t word_count = 1;
    if (HIWORD(code[0]) < 0xfffe)
        return sizeof *code;
    while (word_count < SHADER_MAX_BYTES / sizeof *code) {
        DWORD token = code[word_count++];
        if (token == SHADER_END)
            break;
        if (token >> PARAMETER_BIT)
            continue;
        if (LOWORD(token) == SHADER_COMMENT)
            word_count += HIWORD(token);
        else if (D3DSHADER_VERSION_MAJOR(code[0]) >= 2)
            word_count += token >> 24 & 15;
        else if (LOWORD(token) == SHADER_DEF)
            word_count += DEF_WORDS;
    }
    return word_count * sizeof *code;
}

static bool needs_software_processing(const struct shader_code *code)
{
    bool is_needed = code->is_software;
    for (const struct shader_instruction *i = code->instructions; i < code->instructions + code->count; i++) {
        is_needed |= i->opcode == SHADER_DEF && i->dest.index >= MAX_VERTEX_FLOATS;
        for (unsigned s = 0; s < i->source_count; s++)
            is_needed |=
                i->sources[s].file == SHADER_FILE_FLOAT &&
                i->sources[s].index + (i->sources[s].relative ? 1 : shader_count_source_rows(i, s)) > MAX_VERTEX_FLOATS;
    }
    return is_needed;
}

/* Copies `words` to `shader` and validates them. Sets a bit in `input_mask` for each input register that the code
 * reads. */
static HRESULT copy_and_validate_code(struct shader *shader, enum shader_stage stage, const DWORD *words,
                                      unsigned *input_mask)
{
    struct shader_code code;
    struct dp2_error error;
    if (!words || (DX_VERSION == 8 && D3DSHADER_VERSION_MAJOR(words[0]) != 1))
        return D3DERR_INVALIDCALL;
    byte_buffer_append(&shader->code, words, measure_bytecode(words));
    if (shader->code.failed)
        return E_OUTOFMEMORY;
    if (!shader_decode(shader->code.bytes, shader->code.size, &code, &error)) {
        runtime_log_message("cannot create a %s shader: %s", stage == SHADER_PIXEL ? "pixel" : "vertex", error.message);
        return error.status == DP2_STATUS_OUT_OF_MEMORY ? E_OUTOFMEMORY : D3DERR_INVALIDCALL;
    }
    for (const struct shader_instruction *i = code.instructions; i < code.instructions + code.count; i++)
        for (unsigned s = 0; s < i->source_count; s++)
            if (i->sources[s].file == SHADER_FILE_INPUT)
                *input_mask |= 1U << i->sources[s].index;
    shader->needs_software_processing = needs_software_processing(&code);
    bool is_supported = code.stage == stage && (DX_VERSION == 9 || !shader->needs_software_processing);
    HRESULT result = is_supported ? D3D_OK : D3DERR_INVALIDCALL;
    shader_code_free(&code);
    return result;
}

bool shader_is_valid(enum shader_stage stage, const DWORD *code)
{
    struct shader shader = {0};
    HRESULT result = copy_and_validate_code(&shader, stage, code, &(unsigned){0});
    byte_buffer_free(&shader.code);
    return SUCCEEDED(result);
}

/* If `result` is a success, appends the declaration and the code to the creation item, and flushes. Stores `shader` in
 * `out`, or releases it on failure. */
static HRESULT finish_shader_creation(struct shader *shader, HRESULT result, enum dp2_opcode delete_opcode,
                                      struct shader **out)
{
    if (SUCCEEDED(result)) {
        stream_append_bytes(shader->declaration.bytes, shader->declaration.size);
        stream_append_bytes(shader->code.bytes, shader->code.size);
        result = stream_flush() ? D3D_OK : D3DERR_INVALIDCALL;
    }
    if (FAILED(result)) {
        object_release_private(shader);
        return result;
    }
    shader->delete_opcode = delete_opcode;
    *out = shader;
    return D3D_OK;
}

static struct shader *allocate_shader(struct device *device, const struct object_class *class)
{
    struct shader *shader = object_create(device, class, sizeof *shader);
    if (shader)
        shader->handle = stream_allocate_handle();
    return shader;
}

HRESULT shader_create_function(struct device *device, enum shader_stage stage, const DWORD *code, struct shader **out)
{
    bool is_pixel_shader = stage == SHADER_PIXEL;
    struct shader *shader = allocate_shader(device, is_pixel_shader ? &pixel_class : &vertex_class);
    if (!shader)
        return E_OUTOFMEMORY;
    HRESULT result = copy_and_validate_code(shader, stage, code, &(unsigned){0});
    if (shader->needs_software_processing && device->creation.BehaviorFlags & D3DCREATE_HARDWARE_VERTEXPROCESSING)
        result = D3DERR_INVALIDCALL;
    if (SUCCEEDED(result))
        dp2_emit_item(stream_get_builder(device->context),
                      is_pixel_shader ? DP2_OP_CREATEPIXELSHADER : DP2_OP_CREATEVERTEXSHADERFUNC,
                      &(struct dp2_create_shader){shader->handle, shader->code.size});
    return finish_shader_creation(shader, result,
                                  is_pixel_shader ? DP2_OP_DELETEPIXELSHADER : DP2_OP_DELETEVERTEXSHADERFUNC, out);
}

#if DX_VERSION == 9
HRESULT shader_create_declaration(struct device *device, const D3DVERTEXELEMENT9 *elements, struct shader **out)
{
    UINT count = 0;
    if (!elements)
        return D3DERR_INVALIDCALL;
    for (; elements[count].Stream != DP2_END_STREAM; count++)
        if (count == DP2_MAX_ELEMENTS || elements[count].Offset % 4 || elements[count].Type >= D3DDECLTYPE_UNUSED)
            return E_FAIL;
    struct shader *shader = allocate_shader(device, &layout_class);
    if (!shader)
        return E_OUTOFMEMORY;
    byte_buffer_append(&shader->declaration, elements, (count + 1) * sizeof *elements);
    HRESULT result =
        dp2_decode_dx9_declaration(&shader->layout, (const uint8_t *)elements, count, &(struct dp2_error){0}) ? D3D_OK
                                                                                                              : E_FAIL;
    if (shader->declaration.failed)
        result = E_OUTOFMEMORY;
    if (SUCCEEDED(result))
        EMIT_ITEM(device, CREATEVERTEXSHADERDECL, dp2_create_declaration, shader->handle, count + 1);
    return finish_shader_creation(shader, result, DP2_OP_DELETEVERTEXSHADERDECL, out);
}
#else
static size_t measure_declaration(const DWORD *declaration)
{
    size_t words = 0;
    while (words < SHADER_MAX_BYTES / sizeof *declaration) {
        DWORD token = declaration[words];
        words += dp2_count_dx8_token_words(token);
        if (token >> D3DVSD_TOKENTYPESHIFT == D3DVSD_TOKEN_END)
            break;
    }
    return words * sizeof *declaration;
}

static HRESULT copy_and_validate_declaration(struct shader *shader, const DWORD *declaration, unsigned input_mask)
{
    struct dp2_vertex_layout *layout = &shader->layout;
    struct dp2_declared_constants constants;
    byte_buffer_append(&shader->declaration, declaration, measure_declaration(declaration));
    if (shader->declaration.failed)
        return E_OUTOFMEMORY;
    if (!dp2_decode_dx8_declaration(layout, &constants, shader->declaration.bytes, shader->declaration.size,
                                    &(struct dp2_error){0}))
        return D3DERR_INVALIDCALL;
    for (unsigned i = 0; i < layout->count; i++) {
        if (!shader->code.size && layout->inputs[i] == DP2_INPUT_NORMAL && layout->elements[i].type != D3DVSDT_FLOAT3)
            return D3DERR_INVALIDCALL;
        input_mask &= ~(1U << layout->inputs[i]);
    }
    return input_mask ? D3DERR_INVALIDCALL : D3D_OK;
}

HRESULT shader_create_with_declaration(struct device *device, const DWORD *declaration, const DWORD *code,
                                       struct shader **out)
{
    if (!declaration)
        return D3DERR_INVALIDCALL;
    struct shader *shader = allocate_shader(device, &layout_class);
    if (!shader)
        return E_OUTOFMEMORY;
    unsigned input_mask = 0;
    HRESULT result = code ? copy_and_validate_code(shader, SHADER_VERTEX, code, &input_mask) : D3D_OK;
    if (SUCCEEDED(result))
        result = copy_and_validate_declaration(shader, declaration, input_mask);
    if (SUCCEEDED(result))
        EMIT_ITEM(device, CREATEVERTEXSHADER, dp2_create_dx8_shader, shader->handle, shader->declaration.size,
                  shader->code.size);
    return finish_shader_creation(shader, result, DP2_OP_DELETEVERTEXSHADER, out);
}
#endif

struct shader *shader_get_fvf_layout(struct device *device, DWORD fvf)
{
    static const struct dp2_element end = {DP2_END_STREAM, .type = DP2_DECL_UNUSED};
    struct shader *shader = object_map_find(&device->fvf_layouts, fvf);
    if (shader || fvf & D3DFVF_RESERVED0 || !(shader = object_create(device, &layout_class, sizeof *shader)))
        return shader;
    shader->handle = fvf;
    if (dp2_decode_fvf(&shader->layout, fvf, &(struct dp2_error){0})) {
        byte_buffer_append(&shader->declaration, shader->layout.elements, shader->layout.count * sizeof end);
        byte_buffer_append(&shader->declaration, &end, sizeof end);
        if (!shader->declaration.failed && object_map_add(&device->fvf_layouts, fvf, shader))
            return shader;
    }
    object_release_private(shader);
    return NULL;
}

DWORD shader_get_fvf(const struct shader *layout)
{
    return layout && !layout->delete_opcode ? layout->handle : 0;
}

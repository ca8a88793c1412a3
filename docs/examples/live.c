/* Submits a command buffer to libdp2 as an emulator's display driver would, and prints the frame as text.
 *
 *     cc live.c $(pkg-config --cflags --libs dp2) */
#include <dp2/dp2.h>

#include <stdio.h>

enum { WIDTH = 16, HEIGHT = 8, BACK_BUFFER = 1, CONTEXT = 1, D3DFMT_X8R8G8B8 = 22 };
enum { D3DDP2OP_TRIANGLELIST = 18, D3DDP2OP_CLEAR = 42, D3DFVF_XYZRHW = 0x4, D3DFVF_DIFFUSE = 0x40 };

/* `commands` and `vertices` represent the guest's memory. */
static const struct {
    uint8_t clear, reserved1;
    uint16_t rectangles;
    uint32_t flags, color, depth, stencil, rectangle[4];
    uint8_t draw, reserved2;
    uint16_t triangles, first_vertex;
} __attribute__((packed)) commands = {
    D3DDP2OP_CLEAR, 0, 1, 1, 0xFF000080, 0, 0, {0, 0, WIDTH, HEIGHT}, D3DDP2OP_TRIANGLELIST, 0, 1, 0,
};

static const struct {
    float x, y, z, rhw;
    uint32_t color;
} vertices[] = {{2, 1, 0, 1, 0xFFFF0000}, {14, 1, 0, 1, 0xFFFF0000}, {2, 7, 0, 1, 0xFFFF0000}};

static void print_message(void *user, const struct dp2emu_message *message)
{
    (void)user;
    fprintf(stderr, "%s [%s]\n", message->text, message->identifier);
}

int main(void)
{
    struct dp2emu *emu = dp2emu_create(&(struct dp2emu_options){.message = print_message});
    struct dp2emu_surface target = {BACK_BUFFER, .width = WIDTH, .height = HEIGHT, .d3dformat = D3DFMT_X8R8G8B8};
    struct dp2emu_call call = {.context = CONTEXT,
                               .commands = &commands,
                               .command_bytes = sizeof commands,
                               .fvf = D3DFVF_XYZRHW | D3DFVF_DIFFUSE,
                               .vertex_size = sizeof *vertices,
                               .vertex_count = 3,
                               .vertices = vertices};
    struct dp2emu_picture frame;

    bool drawn = emu && dp2emu_create_surface(emu, &target) &&             /* D3dCreateSurfaceEx */
                 dp2emu_create_context(emu, CONTEXT, 7, BACK_BUFFER, 0) && /* D3dContextCreate */
                 dp2emu_draw_primitives2(emu, &call) &&                    /* D3dDrawPrimitives2; see call.ddrval */
                 dp2emu_flip(emu, BACK_BUFFER) &&                          /* DdFlip */
                 dp2emu_frame(emu, &frame);

    for (uint32_t y = 0; drawn && y < frame.height; y++) {
        for (uint32_t x = 0; x < frame.width; x++)
            putchar(frame.argb[y * frame.width + x] == 0xFFFF0000 ? '#' : '.');
        putchar('\n');
    }
    dp2emu_destroy(emu);
    return !drawn;
}

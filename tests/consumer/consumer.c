/* Another project's program: prints the size of a capture's first frame. */
#include <dp2/dp2.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    struct dp2emu *emu = argc == 2 ? dp2emu_open(argv[1], NULL) : NULL;
    struct dp2emu_picture picture;
    bool shown = emu && dp2emu_next_frame(emu) && dp2emu_frame(emu, &picture);
    if (shown)
        printf("%ux%u\n", picture.width, picture.height);
    dp2emu_destroy(emu);
    return !shown;
}

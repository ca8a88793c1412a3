/* Prints a hash of each capture's rendered output, for comparing compilers and CPUs. */
#include "capture_file.h"
#include "fuzz.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct dp2_error error;
        printf("%016" PRIx64 " %s\n", play_and_hash(capture_open(argv[i], NULL, &error), HAL_ISA_BEST, 1), argv[i]);
    }
    return 0;
}

/* Creates the file of a recording without truncating or sharing any other. */
#ifndef D3D_COMMON_RECORDING_FILE_H
#define D3D_COMMON_RECORDING_FILE_H

#include "common/dll.h"

#include <stdio.h>

enum { RECORDING_PATH_LENGTH = 1024 };

/* Creates a file for recording number `sequence_number` (from 1) of this DLL: game.dp2, then game-2.dp2, for a
 * `base_path` of game.dp2, which is shorter than RECORDING_PATH_LENGTH. A file that has the name is renamed to
 * game.N.dp2; if it cannot be renamed, the new file is game.N.dp2. Logs the names and `first_frame`. On failure it logs
 * the cause and returns NULL. */
FILE *recording_file_create(const wchar_t *base_path, unsigned sequence_number, uint32_t first_frame);

#endif

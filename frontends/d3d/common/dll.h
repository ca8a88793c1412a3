/* The lock and the log that all objects of a DLL share. */
#ifndef D3D_COMMON_DLL_H
#define D3D_COMMON_DLL_H

#define WIN32_LEAN_AND_MEAN
#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

/* The file name, such as "d3d9.dll". Each DLL defines it beside its exports. */
extern const char dll_name[];

/* Acquires the DLL's recursive lock. One lock guards all objects, because all devices share a driver. Returns 0. */
int runtime_lock(void);
/* Releases the DLL's lock once. `guard` is unused: the cleanup attribute requires it. */
void runtime_unlock(const int *guard);

/* Holds the lock until the end of the block. */
#define SCOPED_LOCK __attribute__((cleanup(runtime_unlock), unused)) const int runtime_guard = runtime_lock()

/* Logs one printf-style line to stderr and to OutputDebugString, since a windowed program may have no stderr. */
void runtime_log_message(const char *format, ...) __attribute__((format(gnu_printf, 1, 2)));

#endif

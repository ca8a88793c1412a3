/* CPU-specific functions that are private to the HAL. */
#ifndef HAL_UTIL_CPU_H
#define HAL_UTIL_CPU_H

#include <stdint.h>

/* Executes the CPU's spin-wait hint. */
void cpu_relax(void);
/* Returns the calling thread's floating-point control bits, without the exception flags. */
uint64_t cpu_get_float_mode(void);

#endif

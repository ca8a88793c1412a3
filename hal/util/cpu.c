#include "util/cpu.h"

#include "hal_device.h"

#ifdef _WIN32
#include <pthread.h>
#else
#include <sched.h>
#endif

unsigned hal_get_cpu_count(void)
{
#ifdef _WIN32
    return (unsigned)pthread_num_processors_np();
#else
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
#endif
}

#if defined(__x86_64__) || defined(__i386__)

#include <xmmintrin.h>

bool hal_isa_is_supported(enum hal_isa isa)
{
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    if (isa == HAL_ISA_AVX512)
        return avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl");
    return isa != HAL_ISA_AVX2 || avx2;
}

void cpu_relax(void)
{
    _mm_pause();
}

uint64_t cpu_get_float_mode(void)
{
    return _mm_getcsr() & ~(unsigned)_MM_EXCEPT_MASK;
}

uint64_t hal_float_mode_enter(void)
{
    uint64_t saved = _mm_getcsr();
    _mm_setcsr(0x9fc0); /* no traps, round to nearest, denormals are zero */
    return saved;
}

void hal_float_mode_leave(uint64_t saved_mode)
{
    _mm_setcsr((unsigned)saved_mode);
}

#elif defined(__aarch64__)

bool hal_isa_is_supported(enum hal_isa isa)
{
    return isa == HAL_ISA_BEST || isa == HAL_ISA_BASELINE;
}

void cpu_relax(void)
{
    __asm__ volatile("yield");
}

uint64_t cpu_get_float_mode(void)
{
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

uint64_t hal_float_mode_enter(void)
{
    uint64_t saved = cpu_get_float_mode();
    hal_float_mode_leave(1 << 24); /* no traps, round to nearest, denormals are zero */
    return saved;
}

void hal_float_mode_leave(uint64_t saved)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(saved) : "memory");
}

#else
#error "Setting the floating-point mode is written for x86 and AArch64 only."
#endif

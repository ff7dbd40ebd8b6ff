/* Whether this CPU can run the extension module. Any Rust here may use AVX itself, so the question is asked in C. */
int has_needed_instructions(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
#else
    return 1;
#endif
}

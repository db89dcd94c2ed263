// Puts the libraries' bitcode into the plugin.

#define EMBED(NAME, FILE)                                                      \
  __asm__(".pushsection .rodata\n"                                             \
          ".balign 4\n"                                                        \
          ".globl " NAME "Begin, " NAME "End\n" NAME "Begin: .incbin \"" FILE  \
          "\"\n" NAME "End:\n"                                                 \
          ".popsection")

EMBED("AccelComplex", COMPLEX_BITCODE);
EMBED("AccelMath", MATH_BITCODE);

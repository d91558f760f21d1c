// Has the compiler check the arguments of a function that takes a format.
#ifndef MOTE_VM_PRINTF_PLATFORM_H
#define MOTE_VM_PRINTF_PLATFORM_H

// MinGW links a printf that follows the standard, but to its GCC "printf" means Microsoft's old one, which has no %zu.
#if defined(__MINGW32__) && !defined(__clang__)
#define MOTE_PRINTF_KIND gnu_printf
#else
#define MOTE_PRINTF_KIND printf
#endif

#define MOTE_PRINTF(format_index) __attribute__((format(MOTE_PRINTF_KIND, format_index, (format_index) + 1)))
// The form for a function whose arguments come as a va_list.
#define MOTE_PRINTF_LIST(format_index) __attribute__((format(MOTE_PRINTF_KIND, format_index, 0)))

#endif

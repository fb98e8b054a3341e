/* Starts a Cortex-M, and prints through the debugger (semihosting).
   The C library's printf needs a heap, so here is a small one: %c, %s, %d, %ld and %f with a precision. */
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

enum { write_character = 0x03, stop_program = 0x18, stopped_normally = 0x20026, stopped_by_error = 0x20023 };

extern char data_in_flash[], data_start[], data_end[], bss_start[], bss_end[];
int main(void);

static void ask_debugger(int request, uintptr_t argument) {
  __asm__ volatile("mov r0, %0; mov r1, %1; bkpt 0xab" : : "r"(request), "r"(argument) : "r0", "r1", "memory");
}

static void put_character(char character) { ask_debugger(write_character, (uintptr_t)&character); }

static void put_digits(uint64_t value, int at_least) {
  if (value >= 10 || at_least > 1) put_digits(value / 10, at_least - 1);
  put_character((char)('0' + value % 10));
}

static void put_number(double value, int decimals) {
  uint64_t scale = 1;
  for (int place = 0; place < decimals; place++) scale *= 10;
  if (value < 0) put_character('-');
  const uint64_t units = (uint64_t)((value < 0 ? -value : value) * (double)scale + 0.5);
  put_digits(units / scale, 1);
  if (decimals == 0) return;
  put_character('.');
  put_digits(units % scale, decimals);
}

int printf(const char* format, ...) {
  va_list values;
  va_start(values, format);
  for (; *format != '\0'; format++) {
    if (*format != '%' || *++format == '%') {
      put_character(*format);
      continue;
    }
    const int decimals = *format == '.' ? format[1] - '0' : 6;
    format += strspn(format, ".0123456789l");
    if (*format == 'c') put_character((char)va_arg(values, int));
    if (*format == 'd') put_number(va_arg(values, int), 0);
    if (*format == 'f') put_number(va_arg(values, double), decimals);
    if (*format != 's') continue;
    for (const char* text = va_arg(values, const char*); *text != '\0'; text++) put_character(*text);
  }
  va_end(values);
  return 0;
}

void reset(void) {
  memcpy(data_start, data_in_flash, (size_t)(data_end - data_start));
  memset(bss_start, 0, (size_t)(bss_end - bss_start));
  ask_debugger(stop_program, main() == 0 ? stopped_normally : stopped_by_error);
}

static void fault(void) { ask_debugger(stop_program, stopped_by_error); }

__attribute__((section(".vectors"), used)) static void (*const vectors[])(void) = {reset, fault, fault};

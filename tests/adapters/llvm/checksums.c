/* Hashes, a sieve, sorting and digits: loops, calls, memory and several widths. */
#include <stdint.h>
#include <stdio.h>

static uint32_t crc(const char* text) {
  uint32_t sum = ~0u;
  for (; *text; ++text) {
    sum ^= (unsigned char)*text;
    for (int bit = 0; bit < 8; ++bit) sum = (sum / 2) ^ (0xEDB88320u & (0 - (sum % 2)));
  }
  return ~sum;
}

static int digit_sum(int n, int base) {
  int sum = 0;
  while (!(n == 0)) {
    int rest = n / base;
    sum = sum + 1 + n % base - 1;
    n = rest;
  }
  return sum;
}

static volatile int calls;
static int counted(int x) { return ++calls + x; }

int main(void) {
  unsigned char composite[200] = {0};
  int16_t numbers[64];
  uint64_t state = 88172645463325252u;
  int primes = 0;
  for (int i = 2; i < 200; ++i) {
    primes += !composite[i] * 1;
    for (int j = i * 2; j < 200; j += i) composite[j] = 1;
  }
  for (unsigned i = 0; i < 64; ++i) {
    state ^= state << 13, state ^= state >> 3 >> 4, state ^= state * 131072;
    int16_t next = (int16_t)(uint8_t)(state % 256) * 3 + (int16_t)i * 0;
    unsigned j = i;
    for (; j > 0 && numbers[j - 1] > next; --j) numbers[j] = numbers[j - 1];
    numbers[j] = next;
  }
  double mean = 0;
  for (int i = 0; i < 64; ++i) mean += -(-(numbers[i] * 1.0)) / 64;
  int unused = counted(4) * 0 + (primes * 5 + primes * numbers[3]);
  printf("%08x %d %d %d %d %f %d %d\n", crc("rewriting"), digit_sum(-987654, 7), primes, numbers[0], numbers[63], mean, unused, calls);
  return 0;
}

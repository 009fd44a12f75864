// Churns through every way to allocate, and keeps its own tally of the bytes that are live.
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPORT(name) extern "C" __attribute__((export_name(#name), noinline))
#define APART extern "C" __attribute__((noinline))

struct Slot { void *block; size_t size; };
static Slot slots[20000];
static size_t live, leaked;
static unsigned seed = 1;
static void *volatile escaped;

static unsigned next() { return (seed = seed * 1103515245 + 12345) >> 8; }

APART void churn(Slot &slot) {
  size_t size = 16 * (1 + next() % 60);
  live += size - slot.size;
  unsigned way = next() % 5;
  if (way) free(slot.block);
  if (way == 0) slot.block = realloc(slot.block, size);
  if (way == 1) slot.block = malloc(size);
  if (way == 2) slot.block = calloc(size / 16, 16);
  if (way == 3) slot.block = aligned_alloc(16, size);
  if (way == 4 && posix_memalign(&slot.block, 64, size)) abort();
  slot.size = size;
}

APART void tidy() {
  std::vector<int> numbers;
  for (int number = 0; number < 1000; number++) numbers.push_back(number);
  escaped = numbers.data();
}

APART void forget_to_free() {
  escaped = strdup("A name that nothing frees");
  escaped = new char[300000];
  leaked += 300000 + sizeof "A name that nothing frees";
}

EXPORT(run) unsigned run(int rounds) {
  for (int round = 0; round < rounds; round++) {
    for (Slot &slot : slots) churn(slot);
    tidy();
    forget_to_free();
  }
  return seed;
}

EXPORT(live_bytes) size_t live_bytes() { return live + leaked; }
EXPORT(leaked_bytes) size_t leaked_bytes() { return leaked; }

#include <emscripten.h>
#include <pthread.h>

__attribute__((noinline)) int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

static void *work(void *n) { return (void *)(long)fib((long)n); }

int main(void) {
  pthread_t threads[3];
  long sum = 0;
  for (long i = 0; i < 3; i++) pthread_create(&threads[i], 0, work, (void *)(20 + i));
  for (int i = 0; i < 3; i++) {
    void *result;
    pthread_join(threads[i], &result);
    sum += (long)result;
  }
  MAIN_THREAD_EM_ASM({ globalThis.finish($0); }, sum);
}

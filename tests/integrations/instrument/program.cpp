// Exceptions, longjmp, sleeping and threads, as Emscripten's own JavaScript does them.
#include <setjmp.h>
#include <emscripten.h>
#include <pthread.h>

#define KEPT extern "C" __attribute__((noinline))

static jmp_buf escape;
static volatile int total;

KEPT void add(int n) { total = total + n; }
KEPT void raise_error(int n) { throw n; }
KEPT void leap(int n) { longjmp(escape, n); }
KEPT void recovered(int n) { add(n); }

KEPT void catching(int n) {
  try {
    raise_error(n);
  } catch (int thrown) {
    recovered(thrown);
  }
}

KEPT void jumping(int n) {
  if (int code = setjmp(escape)) recovered(code);
  else leap(n);
}

KEPT void waiting(int n) {
#ifdef __EMSCRIPTEN_PTHREADS__
  pthread_t thread;
  auto work = [](void *argument) -> void * { add(*static_cast<int *>(argument)); return nullptr; };
  pthread_create(&thread, nullptr, work, &n);
  pthread_join(thread, nullptr);
#else
  emscripten_sleep(1);
  add(n);
#endif
}

int main() {
  for (int n = 1; n <= 5; n++) {
    catching(n);
    jumping(n);
    waiting(n);
  }
  MAIN_THREAD_EM_ASM({ globalThis.finished($0); }, total);
}

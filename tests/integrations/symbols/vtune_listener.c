// Stands in for the library through which VTune learns of generated code. It prints each function's name.
#include <stdio.h>

enum { SAMPLING_ON = 1, METHOD_LOAD_FINISHED = 13 };

struct method {
    unsigned id;
    const char *name;
};

int Initialize(void) { return SAMPLING_ON; }

int NotifyEvent(int event, const struct method *method) {
    if (event == METHOD_LOAD_FINISHED) printf("listener: %s\n", method->name);
    fflush(stdout);
    return 1;
}

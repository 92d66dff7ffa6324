// What the C tests share. A failed check prints its line and ends the program.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <taes.h>

#define CHECK(condition)                                                    \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            exit(EXIT_FAILURE);                                             \
        }                                                                   \
    } while (0)

#define OK(call) CHECK((call) == TAES_OK)
#define REFUSED(code, call) CHECK((call) == TAES_ERROR_##code)
#define MIN(a, b) ((a) < (b) ? (a) : (b))

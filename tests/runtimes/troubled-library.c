/* A library of custom operators that has none, and does inside the real runtime what the variable
 * TROUBLE says. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *RegisterCustomOps(void *options, const void *api);

void *
RegisterCustomOps(void *options, const void *api)
{
  const char *trouble = getenv("TROUBLE");
  if (strcmp(trouble, "print") == 0) {
    printf("stray words\n@burin {\"size\": 0}\n@end\n");
    fflush(stdout);
  } else if (strcmp(trouble, "crash") == 0) {
    fputs("last words\n", stderr);
    abort();
  } else if (strcmp(trouble, "quit") == 0) {
    exit(3);
  } else {
    pause();
  }
  return NULL;
}

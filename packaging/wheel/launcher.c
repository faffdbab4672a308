/* The wheel's bin/claro. A wheel can hold no link, and a script's interpreter would change the environment and the
   signal handling that `claro run` hands to a program. */

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static char command[2 * PATH_MAX];

/* Returns only if that fails. */
static void run_beside(char* launcher, char** words) {
  snprintf(command, sizeof command, "%s/../lib/claro-opencl/bin/claro", dirname(launcher));
  execv(command, words);
}

int main(int count, char** words) {
  char path[PATH_MAX];
  (void)count;
  /* pipx links to this file in its environment, and uv can link an environment's files to those in its cache. */
  if (realpath("/proc/self/exe", path)) run_beside(path, words);
  snprintf(path, sizeof path, "%s", (const char*)getauxval(AT_EXECFN));
  run_beside(path, words);
  perror(command);
  return 1;
}

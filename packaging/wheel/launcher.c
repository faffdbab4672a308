/* The wheel's bin/claro. A wheel can hold no link, and a script's interpreter would change the environment and the
   signal handling that `claro run` hands to a program. */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char** words) {
  static const char command[] = "/../lib/claro-opencl/bin/claro";
  char path[PATH_MAX + sizeof command] = "/proc/self/exe";
  (void)count;
  if (realpath("/proc/self/exe", path)) {
    memcpy(strrchr(path, '/'), command, sizeof command);
    execv(path, words);
  }
  perror(path);
  return 1;
}

/* Runs a command, and then prints its peak resident memory in kilobytes. */

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int
main(int argc, char **argv)
{
  if (argc > 1 && fork() == 0) {
    execv(argv[1], argv + 1);
    _exit(127);
  }
  int status = 1;
  struct rusage usage = {0};
  wait4(-1, &status, 0, &usage);
  printf("%ld\n", usage.ru_maxrss);
  return status != 0;
}

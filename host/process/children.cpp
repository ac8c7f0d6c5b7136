#include "host/process/children.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <cstdlib>

namespace tickmesh::host {

sigset_t unless_ignored(std::initializer_list<int> signals) {
  sigset_t heeded;
  sigemptyset(&heeded);
  for (const int number : signals) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&heeded, number);
  }
  return heeded;
}

pid_t fork_dependent(int signal) {
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child != 0) return child;
  prctl(PR_SET_PDEATHSIG, signal);
  if (getppid() != parent) _exit(EXIT_FAILURE);
  return 0;
}

}  // namespace tickmesh::host

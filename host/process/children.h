// What all code that starts processes needs.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <initializer_list>

namespace tickmesh::host {

// Those of the signals that we were not told to ignore, as under nohup.
sigset_t unless_ignored(std::initializer_list<int> signals);

// As fork(), but the child gets this signal when we die, even if we die before it can ask for that.
pid_t fork_dependent(int signal);

}  // namespace tickmesh::host

// Writing commands for a POSIX shell, in which each word stays plain text.
#pragma once

#include <span>
#include <string>

namespace tickmesh::host {

std::string shell_word(const std::string& word);
std::string shell_command(std::span<const std::string> words);

}  // namespace tickmesh::host

// Reading whole files, and telling where they lie.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace tickmesh {

// These throw InputError, naming the file, unless it is a plain one within the limit.
void check_size(std::string_view name, std::uint64_t bytes, std::uint64_t limit);
std::uint64_t checked_size(const std::filesystem::path& file, std::uint64_t limit);
std::string read_file(const std::filesystem::path& file, std::uint64_t limit = UINT64_MAX);

// For a file that may be missing, or not know its size: what can be read of it.
std::string text_of(const std::filesystem::path& file);

// By their names alone, and once links are followed.
bool lies_under(const std::filesystem::path& path, const std::filesystem::path& folder);
bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace tickmesh

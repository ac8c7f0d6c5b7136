#include "host/sdk/recorded_program.h"

#include "common/read_file.h"
#include "common/text.h"
#include "host/results/json.h"
#include "host/settings/data_folder.h"

namespace tickmesh::host {
namespace {

void add_changed_params(const wire::Sources& recorded, const Json& params, std::vector<std::string>& changes) {
  constexpr std::string_view prefix = "--params=";
  for (const std::string_view flag : recorded.flags) {
    if (!flag.starts_with(prefix)) continue;
    for (const std::string& item : split_items(flag.substr(prefix.size()))) {
      const std::vector<std::string> parts = split_items(item, ':');
      const auto was = parts.size() == 2 ? parse_exactly<std::int64_t>(parts[1]) : std::nullopt;
      if (!was) continue;
      const std::string is = params.value(parts[0], "not given");
      if (is != std::to_string(*was))
        changes.push_back(fmt::format("the param {} is {}, but was {}", parts[0], is, *was));
    }
  }
}

// The two sides name their files from different folders, so only the last part of a name can be matched.
bool has_changed(const wire::Sources& recorded, const std::filesystem::path& file) {
  const std::string text = text_of(file);
  if (text.empty() || lies_within(file, csl_library_folder())) return false;
  return std::ranges::none_of(recorded.files, [&](const auto& entry) {
    return std::filesystem::path(entry.first).filename() == file.filename() && entry.second == text;
  });
}

}  // namespace

std::vector<std::string> changes_since(const wire::Sources& recorded, const sim::Program& program,
                                       const std::filesystem::path& folder) {
  std::vector<std::string> changes;
  if (std::filesystem::exists(folder / "out.json")) {
    add_changed_params(recorded, read_json(folder / "out.json").at("params"), changes);
  }
  for (const std::string& file : program.files) {
    if (has_changed(recorded, file)) changes.push_back(fmt::format("{} is not as it was recorded", file));
  }
  return changes;
}

}  // namespace tickmesh::host

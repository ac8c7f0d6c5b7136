#include "host/check/decoder/signature.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>

#include <fmt/format.h>

#include "common/error.h"

namespace tickmesh::host::check {
namespace {

struct RoleInfo {
  std::string_view name;
  std::string_view aliases;  // parameters' names, in lower case and without underscores
};

// In the order of the enumerators.
constexpr std::array<RoleInfo, 5> roles_table{{
    {"", ""},
    {"width", " width w px pw nx npx cols columns ncols numcols pewidth meshwidth "},
    {"height", " height h py ph ny npy rows nrows numrows peheight meshheight "},
    {"side", " side p size dim meshsize "},
    {"repeats", " repeats reps nreps nrep r count loops "},
}};

std::string plain(std::string_view name) {
  std::string letters;
  for (const unsigned char c : name) letters += c == '_' ? "" : std::string(1, static_cast<char>(std::tolower(c)));
  return letters;
}

bool mentions(const std::string& name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

std::optional<Role> scalar_role(const Parameter& parameter) {
  const std::string name = plain(parameter.name);
  for (std::size_t i = 1; i < roles_table.size(); ++i) {
    if (roles_table[i].aliases.find(" " + name + " ") != std::string_view::npos) return static_cast<Role>(i);
  }
  const bool counts = mentions(name, {"repe", "iter", "loop"}) && !mentions(name, {"warm", "cold"});
  return counts ? std::optional(Role::repeats) : std::nullopt;
}

std::string all_roles(const Layout& layout) {
  std::string names;
  for (const ArrayFormat& array : layout.arrays) names += array.name + ", ";
  return names + "width, height, side and repeats";
}

Binding named_binding(const std::string& word, const Layout& layout) {
  const auto array = std::ranges::find(layout.arrays, word, &ArrayFormat::name);
  if (array != layout.arrays.end()) return {"", Role::array, static_cast<std::size_t>(array - layout.arrays.begin())};
  const auto* role = std::ranges::find(roles_table.begin() + 1, roles_table.end(), word, &RoleInfo::name);
  if (role == roles_table.end()) throw InputError("--args: '{}' is not one of {}", word, all_roles(layout));
  return {"", static_cast<Role>(role - roles_table.begin())};
}

using Slots = std::vector<std::optional<Binding>>;

bool has(const Slots& slots, Role role, std::size_t array = 0) {
  return std::ranges::any_of(slots,
                             [&](const auto& slot) { return slot && slot->role == role && slot->array == array; });
}

// The reference is known by its name. The other arrays go, in the layout's order, to the leading parameters.
void bind_arrays(Slots& slots, const std::vector<Parameter>& parameters, const Layout& layout) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const bool is_reference = layout.reference && mentions(plain(parameters[i].name), {"ref", "sync"});
    const std::string& name = is_reference ? layout.reference->array : parameters[i].name;
    if (std::ranges::count(layout.arrays, name, &ArrayFormat::name) == 0) continue;
    if (const Binding binding = named_binding(name, layout); !has(slots, Role::array, binding.array))
      slots[i] = binding;
  }
  for (std::size_t array = 0; array < layout.arrays.size(); ++array) {
    for (std::size_t i = 0; i < parameters.size() && !has(slots, Role::array, array); ++i) {
      if (slots[i] || parameters[i].optional) continue;
      if (i < layout.arrays.size() ? parameters[i].name == "r" || !scalar_role(parameters[i])
                                   : array == 0 && !scalar_role(parameters[i])) {
        slots[i] = {"", Role::array, array};
      }
    }
  }
}

// What names leave open follows the forms in use: (side, repeats) and (width, height, repeats).
void bind_scalars(Slots& slots, const std::vector<Parameter>& parameters) {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (slots[i]) continue;
    const std::optional<Role> role = scalar_role(parameters[i]);
    if (role && !has(slots, *role)) {
      slots[i] = {"", *role};
    } else if (!parameters[i].optional) {
      open.push_back(i);
    }
  }
  const bool sized = has(slots, Role::width) || has(slots, Role::height) || has(slots, Role::side);
  std::vector<Role> rest;
  if (!sized && open.size() == 3) rest = {Role::width, Role::height};
  if (!sized && open.size() == (has(slots, Role::repeats) ? 1 : 2)) rest = {Role::side};
  if (!has(slots, Role::repeats)) rest.push_back(Role::repeats);
  for (std::size_t i = 0; i < open.size() && rest.size() == open.size(); ++i) slots[open[i]] = {"", rest[i]};
}

}  // namespace

std::vector<Binding> bind_parameters(const std::vector<Parameter>& parameters, const std::vector<std::string>& roles,
                                     const Layout& layout) {
  Slots slots(std::max(parameters.size(), roles.size()));
  for (std::size_t i = 0; i < roles.size(); ++i) slots[i] = named_binding(roles[i], layout);
  if (roles.empty()) {
    bind_arrays(slots, parameters, layout);
    bind_scalars(slots, parameters);
  }
  std::vector<Binding> bindings;
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (slots[i]) bindings.push_back(*slots[i]);
    if (slots[i] && slots.size() == parameters.size() && parameters[i].by_name)
      bindings.back().keyword = parameters[i].name;
    if (!slots[i] && !parameters[i].optional) {
      throw InputError("cannot tell what to pass for '{}'; give --args, with one of {} for each parameter",
                       parameters[i].name, all_roles(layout));
    }
  }
  if (std::ranges::count(bindings, Role::array, &Binding::role) == 0) {
    throw InputError("the function has no parameter for the stamps; give --args, from {}", all_roles(layout));
  }
  return bindings;
}

std::string describe(const std::vector<Binding>& bindings, const Layout& layout) {
  std::vector<std::string_view> names;
  names.reserve(bindings.size());
  for (const Binding& each : bindings) {
    names.push_back(each.role == Role::array ? layout.arrays[each.array].name
                                             : roles_table.at(static_cast<std::size_t>(each.role)).name);
  }
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace tickmesh::host::check

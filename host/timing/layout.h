// Where a kernel's stamps lie in the arrays that the host reads back, and what aligns one PE's counter with another's.
// Every convention in use is a preset of this one description. docs/timestamps.md lists them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/copy.h"
#include "common/geometry.h"
#include "host/timing/timestamp.h"

namespace tickmesh::host {

class Settings;

enum class SyncOrigin : std::uint8_t { none, north_west, south_east };

inline constexpr std::array<std::string_view, 3> sync_origin_names{"none", "north-west", "south-east"};
inline constexpr std::array<std::string_view, 2> copy_order_names{"row-major", "column-major"};

// The wave that makes every PE take its reference stamp.
struct Sync {
  static constexpr int max_hop = 1024;

  SyncOrigin origin = SyncOrigin::none;
  int hop_x = 1;
  int hop_y = 1;

  // How much later the wave reaches a PE than its origin.
  [[nodiscard]] Cycles delay(Extent extent, Coord at) const {
    if (origin == SyncOrigin::south_east) at = {extent.width - 1 - at.x, extent.height - 1 - at.y};
    return Cycles(std::int64_t{at.x} * hop_x + std::int64_t{at.y} * hop_y);
  }

  friend bool operator==(const Sync&, const Sync&) = default;
};

// One array of 32-bit elements, as a device-to-host copy fills it.
struct ArrayFormat {
  std::string name;
  std::uint32_t elements = 0;           // for each PE
  std::uint32_t words_per_element = 2;  // 16-bit words: two, low half first, or one in the low half
  CopyOrder order = CopyOrder::row_major;
  bool swapped_shape = false;  // its files claim the shape (w, h, n), but hold the words of (h, w, n)

  // With this array's order and width.
  [[nodiscard]] Copy shaped(Copy copy) const {
    copy.order = order;
    copy.width = words_per_element == 2 ? CopyWidth::bits32 : CopyWidth::bits16;
    return copy;
  }

  friend bool operator==(const ArrayFormat&, const ArrayFormat&) = default;
};

struct StampField {
  std::string name;
  std::string array;
  std::uint32_t offset = 0;  // in 16-bit words, from the PE's first

  friend bool operator==(const StampField&, const StampField&) = default;
};

struct Layout {
  std::string name;
  std::vector<ArrayFormat> arrays;
  std::vector<StampField> markers;  // in the order in which they are taken: the start, any between, the end
  std::optional<StampField> reference;
  Sync sync;

  [[nodiscard]] const ArrayFormat& array(std::string_view array_name) const;

  // Without a wave the reference is of no use, so its array may be missing.
  [[nodiscard]] bool needs(std::string_view array_name) const;

  // Throws InputError unless there are two markers or more, every stamp fits its array, and a wave has a reference.
  void validate() const;

  friend bool operator==(const Layout&, const Layout&) = default;
};

// As "packed" and "markers:COUNT".
std::vector<std::string> layout_preset_names();

// A preset claims no wave, since words alone cannot show that there was one. Throws InputError for an unknown name.
Layout layout_preset(std::string_view name);

// The layout at `key`: a preset's name, a .toml file, or a table like such a file. "packed" if there is none.
Layout read_layout(Settings& settings, const std::string& key);

// What the table at `key` says, and `fallback` for the rest.
Sync read_sync(Settings& settings, const std::string& key, Sync fallback = {});

}  // namespace tickmesh::host

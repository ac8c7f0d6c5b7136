// A list that is filled and emptied in every cycle. Its add() is always inlined, which a vector's push_back is not.
#pragma once

#include <cstdint>
#include <vector>

namespace tickmesh::sim {

template <typename Item>
class QuickList {
 public:
  [[gnu::always_inline]] void add(Item item) {
    const std::uint32_t place = size_++;
    if (place == room_) [[unlikely]] {
      grow();
    }
    items_[place] = item;
  }
  void cut_to(std::uint32_t size) { size_ = size; }
  void clear() { size_ = 0; }

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] const Item* begin() const { return items_.data(); }
  [[nodiscard]] const Item* end() const { return begin() + size_; }

 private:
  [[gnu::noinline]] void grow() { items_.resize(room_ = 2 * room_ + 8); }

  std::uint32_t size_ = 0;
  std::uint32_t room_ = 0;
  std::vector<Item> items_;
};

}  // namespace tickmesh::sim

// One PE's memory. It reads from its image until the first write, and holds only what its image can use.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>

#include "sim/pe/loaded_image.h"

namespace tickmesh::sim {

class Memory {
 public:
  // `own` has room for the image's usual bytes, and is not touched until the first write.
  Memory(const LoadedImage& image, std::uint8_t* own)
      : bytes_(image.image.data.data()),
        own_(own),
        image_(&image),
        stack_top_(image.stack_base),
        capacity_(image.usual_bytes) {}

  [[nodiscard]] const LoadedImage& image() const { return *image_; }

  // Pointers hold until the stack next grows.
  [[nodiscard]] const std::uint8_t* bytes() const { return bytes_; }
  std::uint8_t* writable_bytes() {
    if (bytes_ != own_) [[unlikely]] {
      take_own_copy();
    }
    return own_;
  }

  // Empty where there is no variable.
  [[nodiscard]] Region region_at(std::uint64_t address) const {
    if (address < image_->stack_base) return image_->regions[image_->region_of[address]];
    // Before the first write no call has had a frame.
    return address < stack_top_ && bytes_ == own_ ? Region{image_->stack_base, stack_top_, std::uint64_t{1} << 63U}
                                                  : Region{};
  }

  // The bit of the region that `base` is in. Traps unless it holds all of [first, past_last).
  [[nodiscard]] std::uint64_t check(std::uint64_t base, std::int64_t first, std::int64_t past_last) const {
    const Region region = region_at(base);
    if (!region.holds(first, past_last) || region.bit == 0) [[unlikely]] {
      trap_outside(base, first, past_last);
    }
    return region.bit;
  }
  [[nodiscard]] std::uint64_t check(std::uint64_t address, std::uint64_t size) const {
    return check(address, static_cast<std::int64_t>(address), static_cast<std::int64_t>(address + size));
  }
  [[noreturn]] void trap_outside(std::uint64_t base, std::int64_t first, std::int64_t past_last) const;

  // None of these checks the address.
  template <typename T>
  [[nodiscard]] T read(std::size_t address) const {
    T value;
    std::memcpy(&value, bytes_ + address, sizeof value);
    return value;
  }
  template <typename T>
  void write(std::size_t address, T value) {
    std::memcpy(writable_bytes() + address, &value, sizeof value);
  }

  [[nodiscard]] std::uint32_t read_element(std::size_t address, unsigned size) const {
    return size == 2 ? read<std::uint16_t>(address) : read<std::uint32_t>(address);
  }
  void write_element(std::size_t address, unsigned size, std::uint32_t value) {
    size == 2 ? write(address, static_cast<std::uint16_t>(value)) : write(address, value);
  }

  // A frame runs from the old top to the new one. Pushing it traps when data and stack pass 48 KB, and returns whether
  // the memory has moved.
  [[nodiscard]] std::uint32_t stack_top() const { return stack_top_; }
  bool push_frame(const Function& function) {
    const std::uint64_t top = stack_top_ + stack_bytes(function);
    const bool moves = top > std::min<std::uint64_t>(capacity_, memory_bytes);
    if (moves) [[unlikely]] {
      grow(top);
    }
    if (function.frame_bytes != 0) writable_bytes();
    stack_top_ = static_cast<std::uint32_t>(top);
    return moves;
  }
  void pop_to(std::uint32_t top) { stack_top_ = top; }

  // "'name' (N bytes)" for what is at an address.
  [[nodiscard]] std::string describe(std::uint64_t address) const;

 private:
  void take_own_copy();
  void grow(std::uint64_t top);

  const std::uint8_t* bytes_;
  std::uint8_t* own_;
  const LoadedImage* image_;
  std::uint32_t stack_top_;
  std::uint32_t capacity_;
  std::unique_ptr<std::uint8_t[]> outgrown_;  // where own_ lies once recursion has needed more
};

}  // namespace tickmesh::sim

#include "sim/pe/memory.h"

#include <algorithm>

#include "sim/pe/trap.h"

namespace tickmesh::sim {

void Memory::take_own_copy() {
  std::fill(std::ranges::copy(image_->image.data, own_).out, own_ + capacity_, 0);
  bytes_ = own_;
}

void Memory::grow(std::uint64_t top) {
  if (top > memory_bytes) {
    trap("the stack has overflowed: data takes {} of the PE's {} bytes, and calls have used the rest",
         image_->stack_base, memory_bytes);
  }
  // In steps, so that deep recursion does not copy the memory for every call.
  const auto larger = static_cast<std::uint32_t>(2 * top - image_->stack_base);
  auto moved = std::make_unique<std::uint8_t[]>(larger);
  std::copy_n(writable_bytes(), capacity_, moved.get());
  bytes_ = own_ = (outgrown_ = std::move(moved)).get();
  capacity_ = larger;
}

std::string Memory::describe(std::uint64_t address) const {
  const Region region = region_at(address);
  if (region.bit == 0 && address != 0 && address < image_->stack_base && region_at(address - 1).bit != 0) {
    return "the address just past " + describe(address - 1);
  }
  if (region.bit == 0) return fmt::format("address {:#x}, where there is no variable", address);
  if (address >= image_->stack_base) return "the stack";
  const Variable& variable = image_->image.variables[image_->region_of[address]];
  return fmt::format("'{}', which has {} bytes", variable.name, variable.bytes);
}

void Memory::trap_outside(std::uint64_t base, std::int64_t first, std::int64_t past_last) const {
  const Region region = region_at(base);
  if (region.bit == 0) trap("an access is out of bounds: {}", describe(base));
  trap("an access is out of bounds: bytes {} to {} of {}", first - region.begin, past_last - 1 - region.begin,
       describe(base));
}

}  // namespace tickmesh::sim

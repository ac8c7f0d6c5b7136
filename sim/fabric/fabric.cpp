#include "sim/fabric/fabric.h"

#include "sim/fabric/lockstep_fabric.h"
#include "sim/fabric/native/native_fabric.h"
#include "sim/fabric/rtl/rtl_fabric.h"

namespace tickmesh::sim {

bool Fabric::move_word(TileIndex tile, Port port, std::uint8_t* word) {
  if (port.sends()) {
    send(tile, port.queue(), port.color, wavelet_at(word));
  } else {
    if (peek(tile, port.queue()).control) return false;
    store_payload(receive(tile, port.queue()), word);
  }
  return true;
}

std::unique_ptr<Fabric> make_fabric(Engine engine, Extent extent, const FabricTiming& timing) {
  if (engine == Engine::rtl) return make_rtl_fabric(extent, timing);
  auto native = std::make_unique<NativeFabric>(extent, timing);
  if (engine == Engine::native) return native;
  return make_lockstep_fabric(extent, std::move(native), make_rtl_fabric(extent, timing));
}

}  // namespace tickmesh::sim

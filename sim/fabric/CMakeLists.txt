tickmesh_library(
  fabric
  SOURCES backlog.cpp
          color_rules.cpp
          fabric.cpp
          huge_pages.cpp
          lockstep_fabric.cpp
          native/host_lanes.cpp
          native/native_fabric.cpp
          native/native_flows.cpp
          native/native_ramp.cpp
          native/native_router.cpp
          router_registers.cpp
          rtl/rtl_fabric.cpp
          rtl/rtl_tile.cpp
          timing.cpp
  PUBLIC tickmesh::program
  PRIVATE tickmesh::rtl)

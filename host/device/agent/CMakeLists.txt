tickmesh_library(
  agent_device
  SOURCES agent_device.cpp link.cpp replies.cpp
  PUBLIC tickmesh::wire
  PRIVATE tickmesh::process)

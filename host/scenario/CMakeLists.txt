tickmesh_library(
  scenario
  SOURCES agent_run.cpp read_workload.cpp run.cpp scenario.cpp scope.cpp sweep.cpp true_stamps.cpp
  PUBLIC tickmesh::bench tickmesh::results tickmesh::simulated_device
  PRIVATE tickmesh::agent_device tickmesh::csl tickmesh::inspect)

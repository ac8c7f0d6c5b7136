find_package(nlohmann_json REQUIRED)

tickmesh_library(
  sdk
  SOURCES compile_folder.cpp counter_reads.cpp recorded_program.cpp session.cpp session_device.cpp
  PUBLIC tickmesh::process tickmesh::recorded_device tickmesh::simulated_device
  PRIVATE tickmesh::results tickmesh::store nlohmann_json::nlohmann_json)

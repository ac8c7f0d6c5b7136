find_package(nlohmann_json REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

tickmesh_library(
  regress
  SOURCES command_case.cpp
          expected.cpp
          inputs.cpp
          kernel_case.cpp
          pe_map.cpp
          progress.cpp
          regression.cpp
          report.cpp
          result_store.cpp
          rules.cpp
          slurm.cpp
          stored.cpp
          suite.cpp
          verdict.cpp
  PUBLIC tickmesh::scenario
  PRIVATE tickmesh::sdk nlohmann_json::nlohmann_json)
target_include_directories(tickmesh_regress SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

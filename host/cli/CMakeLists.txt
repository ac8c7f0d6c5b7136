find_package(benchmark REQUIRED)
find_package(Boost REQUIRED COMPONENTS program_options)
find_package(nlohmann_json REQUIRED)

add_executable(
  tickmesh
  agent.cpp
  bench.cpp
  bench_reporter.cpp
  calibrate.cpp
  check.cpp
  compare.cpp
  cslc.cpp
  decode.cpp
  exec.cpp
  inputs.cpp
  main.cpp
  regress.cpp
  replay.cpp
  replay_report.cpp
  report.cpp
  run.cpp
  subcommand.cpp
  trace_options.cpp)
target_compile_definitions(tickmesh PRIVATE TICKMESH_VERSION="${PROJECT_VERSION}"
                                            TICKMESH_DESCRIPTION="${PROJECT_DESCRIPTION}")
target_link_libraries(
  tickmesh
  PRIVATE tickmesh::calibrate
          tickmesh::check
          tickmesh::csl
          tickmesh::page
          tickmesh::regress
          tickmesh::replay
          tickmesh::scenario
          tickmesh::sdk
          benchmark::benchmark
          Boost::program_options
          nlohmann_json::nlohmann_json)

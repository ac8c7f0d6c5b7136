find_package(nlohmann_json REQUIRED)
find_package(verilator REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_writer.hpp REQUIRED)

# GTKWave's FST library, which Debian has only as the sources that come with Verilator.
set(fst_folder ${VERILATOR_ROOT}/include/gtkwave)
set(fst_sources ${fst_folder}/fastlz.c ${fst_folder}/fstapi.c ${fst_folder}/lz4.c)
set_source_files_properties(${fst_sources} PROPERTIES LANGUAGE CXX)
add_library(tickmesh_fst OBJECT ${fst_sources})
set_target_properties(tickmesh_fst PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
target_compile_definitions(tickmesh_fst PRIVATE FST_CONFIG_INCLUDE="sim/trace/fst_hooks.h")
target_include_directories(tickmesh_fst PRIVATE ${PROJECT_SOURCE_DIR} ${fst_folder})
target_compile_options(tickmesh_fst PRIVATE -w -g0 -O1 -fno-sanitize=all)

tickmesh_library(
  trace
  SOURCES activity.cpp fst_file.cpp hang_report.cpp hang_wording.cpp hotspots.cpp hotspots_report.cpp recorder.cpp
          route_walk.cpp timeline.cpp vcd_file.cpp wait_graph.cpp waveform.cpp $<TARGET_OBJECTS:tickmesh_fst>
  PUBLIC tickmesh::pe
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_include_directories(tickmesh_trace SYSTEM PRIVATE ${fst_folder} ${PROTOZERO_INCLUDE_DIR})

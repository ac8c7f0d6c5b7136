find_package(Eigen3 REQUIRED NO_MODULE)

tickmesh_library(
  calibrate
  SOURCES calibration.cpp fit_file.cpp model.cpp quantity.cpp search.cpp
  PUBLIC tickmesh::scenario
  PRIVATE tickmesh::inspect tickmesh::process tickmesh::regress Eigen3::Eigen)
# It builds faster, and a fit's own time goes to the simulator.
target_compile_options(tickmesh_calibrate PRIVATE $<$<CONFIG:Release>:-O1>)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

tickmesh_library(
  pe
  SOURCES configuration.cpp fifos.cpp host_port.cpp inspect.cpp interpreter.cpp jitter.cpp loaded_image.cpp memory.cpp microthreads.cpp plain_vector.cpp runs.cpp
          scheduler.cpp system.cpp vector_math.cpp vector_start.cpp
  PUBLIC tickmesh::program tickmesh::fabric)
target_include_directories(tickmesh_pe SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})

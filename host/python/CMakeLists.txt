# The tickmesh package, and what `tickmesh exec` puts on a command's paths. Both go in the data folder.
set(data_folder ${PROJECT_BINARY_DIR}/share/tickmesh)
set(package_folder ${data_folder}/python/tickmesh)
file(MAKE_DIRECTORY ${package_folder})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sdk ${data_folder}/sdk SYMBOLIC)
file(GLOB package_files LIST_DIRECTORIES false RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tickmesh CONFIGURE_DEPENDS tickmesh/*)
foreach(file ${package_files})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tickmesh/${file} ${package_folder}/${file} SYMBOLIC)
endforeach()

if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python 3.10 COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)

# The module loads only in this version of Python, so this is the one that cs_python runs.
set(TICKMESH_PYTHON ${Python_EXECUTABLE} CACHE INTERNAL "")
file(WRITE ${data_folder}/python/interpreter "${Python_EXECUTABLE}")

if(NOT Python_FOUND OR NOT nanobind_FOUND)
  message(WARNING "Without Python and nanobind (host/python/requirements.txt), host scripts cannot run.")
  return()
endif()

# With its symbols, so that a profile of a host script names the simulator's functions.
nanobind_add_module(tickmesh_python NOSTRIP NB_SUPPRESS_WARNINGS native/benchmarks.cpp native/device.cpp
                    native/module.cpp native/timing.cpp)
target_link_libraries(tickmesh_python PRIVATE tickmesh::inspect tickmesh::scenario tickmesh::sdk)
set_target_properties(
  tickmesh_python
  PROPERTIES OUTPUT_NAME _native
             LIBRARY_OUTPUT_DIRECTORY ${package_folder}
             INTERPRETER_NAME python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
# nanobind's own code is not ours to warn about, and no time is spent in it.
target_compile_options(nanobind-static PRIVATE -w -O1)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

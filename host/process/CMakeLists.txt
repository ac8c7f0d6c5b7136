tickmesh_library(process SOURCES children.cpp shell.cpp supervisor.cpp workers.cpp PUBLIC tickmesh::common)

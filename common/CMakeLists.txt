tickmesh_library(common SOURCES memory_budget.cpp partial_file.cpp read_file.cpp spelling.cpp status_line.cpp toml_text.cpp PUBLIC fmt::fmt)

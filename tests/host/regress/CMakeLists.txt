tickmesh_test(regress SOURCES expected_test.cpp pe_map_test.cpp ../process/workers_test.cpp LIBRARIES tickmesh::process tickmesh::regress)

tickmesh_add_regression(shipped_scenarios PATHS ${PROJECT_SOURCE_DIR}/configs/scenarios JOBS 2)

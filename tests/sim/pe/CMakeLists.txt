tickmesh_test(pe SOURCES faults_test.cpp operands_test.cpp plain_vector_test.cpp timing_test.cpp vector_math_test.cpp LIBRARIES test_support)

abut_add_test(bench SOURCES frames_test.cpp harness_test.cpp LIBRARIES abut_bench_harness)

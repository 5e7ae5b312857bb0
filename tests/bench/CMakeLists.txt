abut_add_test(bench SOURCES harness_test.cpp LIBRARIES abut_bench_harness)

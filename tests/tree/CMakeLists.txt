# Tree, and the queries that World shares with it, through the public interface alone.
abut_add_test(tree SOURCES tree_test.cpp world_test.cpp ../finder/inputs.cpp)

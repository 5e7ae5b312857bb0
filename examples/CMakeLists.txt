# abut_add_example(<name> <output>) builds example-<name>, and a test that its output matches the pattern.
function(abut_add_example name output)
  add_executable(example-${name} ${name}.cpp)
  target_link_libraries(example-${name} PRIVATE abut::abut)
  abut_set_warnings(example-${name})
  add_test(NAME Example.${name} COMMAND example-${name})
  set_tests_properties(Example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}" LABELS examples
                       TIMEOUT "${ABUT_TEST_TIMEOUT}")
endfunction()

abut_add_example(first_use "^rug overlaps table\nrug overlaps sofa\n$")
abut_add_example(particles "^frame 0: [1-9][0-9][0-9][0-9]+ pairs touch\n.*all apart after [0-9]+ frames\n$")
abut_add_example(move_and_slide "^the box arrives [^\n]* 3 jumps\nthe disc arrives [^\n]* 3 jumps\n$")

if(TARGET Bullet::float)
  abut_add_example(bullet "^4 crates fell through the trigger\nthe stack is 4 high\n$")
  target_link_libraries(example-bullet PRIVATE Bullet::float)
endif()

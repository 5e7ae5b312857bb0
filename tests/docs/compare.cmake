# Fails unless PROGRAM succeeds and prints the contents of the file EXPECTED.
execute_process(COMMAND ${EMULATOR} ${PROGRAM} OUTPUT_VARIABLE actual COMMAND_ERROR_IS_FATAL ANY)
file(READ ${EXPECTED} expected)
if(expected STREQUAL "" OR NOT actual STREQUAL expected)
  message(FATAL_ERROR "The page shows:\n${expected}\nbut its code prints:\n${actual}")
endif()

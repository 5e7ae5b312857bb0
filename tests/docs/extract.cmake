# Joins the `cpp` blocks of PAGE into STEM.cpp, and its `text` blocks into STEM.txt.
# Unless the page has a main function, its code becomes the body of one.
file(READ ${PAGE} page)

function(join_blocks language result)
  set(rest "${page}")
  set(joined "")
  while(rest MATCHES "\n```${language}\n([^`]*)```(.*)")
    string(APPEND joined "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
  endwhile()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

join_blocks(cpp code)
join_blocks(text output)

if(NOT code MATCHES "int main\\(")
  string(REGEX MATCHALL "#include [^\n]*\n" includes "${code}")
  string(REGEX REPLACE "#include [^\n]*\n" "" body "${code}")
  string(JOIN "" includes ${includes})
  set(code "${includes}\nint main() {\n${body}}\n")
endif()

file(WRITE ${STEM}.cpp "${code}")
file(WRITE ${STEM}.txt "${output}")

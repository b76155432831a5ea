# furrow_token_hash(FILE RESULT) hashes the tokens of a C++ file, so that its comments and layout do not count.
# Compilers differ in how they print tokens, so none is asked.

# Stand-ins for what CMake's lists give a meaning to, and for the escapes that hide a quote.
string(ASCII 1 semicolon)
string(ASCII 2 open_bracket)
string(ASCII 3 close_bracket)
string(ASCII 4 backslash)
string(ASCII 5 two_backslashes)
string(ASCII 6 escaped_quote)
string(ASCII 7 escaped_apostrophe)
string(ASCII 9 11 12 32 blanks)
string(ASCII 128 45 255 beyond_ascii)
string(ASCII 239 187 191 byte_order_mark)

set(word "[0-9A-Za-z_$${beyond_ascii}]")
set(encoding "(u8|[uUL])?")
set(raw_opening "R\"[^ ()\\\n]*[(]")
# The first that fits is taken. A comment or a literal may lack its end, where the text was cut at a raw_opening.
string(JOIN "|" token
  "//[^\n]*" "/[*][^*]*([*]+[^*/][^*]*)*[*]*/?"
  "${encoding}${raw_opening}" "${encoding}\"[^\"\n]*\"?${word}*" "${encoding}'[^'\n]*'?${word}*"
  "[.]?[0-9]([eEpP][-+]|'?${word}|[.])*" "${word}+[(]?"
  "<=>|<<=?|>>=?|->[*]?|[.][*]|[.][.][.]|::|##|%:|[+][+]|--|&&|[|][|]|[-+*/%^&|<>=!]=" "[^${blanks}]")

# The list of tokens, comments and line ends in a text that has no raw string before its end. A word keeps a
# parenthesis that touches it.
function(furrow_split_tokens text result)
  string(REGEX REPLACE "\\\\[${blanks}]*\n" "" text "${text}")
  string(REPLACE "\\\\" "${two_backslashes}" text "${text}")
  string(REPLACE "\\\"" "${escaped_quote}" text "${text}")
  string(REPLACE "\\'" "${escaped_apostrophe}" text "${text}")
  string(REPLACE "\\" "${backslash}" text "${text}")
  string(REPLACE ";" "${semicolon}" text "${text}")
  string(REPLACE "[" "${open_bracket}" text "${text}")
  string(REPLACE "]" "${close_bracket}" text "${text}")
  string(REGEX MATCHALL "${token}" tokens "${text}")
  set(${result} "${tokens}" PARENT_SCOPE)
endfunction()

# The same for any text. No regular expression can find a raw string's end, so each is cut out and hashed.
function(furrow_all_tokens rest result)
  set(all "\n")
  set(passed "")
  while(rest MATCHES "${raw_opening}")
    set(opening "${CMAKE_MATCH_0}")
    string(FIND "${rest}" "${opening}" place)
    math(EXPR after_quote "${place} + 2")
    string(SUBSTRING "${rest}" 0 ${after_quote} before)
    string(SUBSTRING "${rest}" ${after_quote} -1 rest)
    string(APPEND passed "${before}")
    furrow_split_tokens("${passed}(" tokens)
    list(GET tokens -1 last)
    if(last MATCHES "^${encoding}R\"[(]$")
      string(REGEX REPLACE "^R\"(.*)[(]$" ")\\1\"" closing "${opening}")
      string(FIND "${rest}" "${closing}" place)
      string(SUBSTRING "${rest}" 0 ${place} body)
      string(SHA256 body "${body}")
      string(LENGTH "${closing}" length)
      math(EXPR end "${place} + ${length}")
      string(SUBSTRING "${rest}" ${end} -1 rest)
      string(APPEND all ";${tokens};${body}")
      set(passed "")
    endif()
  endwhile()
  furrow_split_tokens("${passed}${rest}\n" tokens)
  set(${result} "${all};${tokens}" PARENT_SCOPE)
endfunction()

function(furrow_token_hash file result)
  file(READ "${file}" text)
  # A NUL would end the search early, and a stand-in would be mistaken: such a file counts byte by byte.
  string(REGEX MATCH "^[^${semicolon}-${escaped_apostrophe}]+" plain "\n${text}")
  if(NOT plain STREQUAL "\n${text}")
    file(SHA256 "${file}" hash)
    set(${result} ${hash} PARENT_SCOPE)
    return()
  endif()
  string(REPLACE "\n${byte_order_mark}" "\n" text "${plain}")
  string(REGEX REPLACE "\r\n?" "\n" text "${text}")

  furrow_all_tokens("${text}" tokens)
  list(FILTER tokens EXCLUDE REGEX "^/[/*]")
  # The only layout with a meaning: whether a parenthesis touches a macro's name, and where a directive ends.
  string(REGEX REPLACE "\n;(#|%:);define;(${word}+)[(];" "\n;#;define;\\2 (;" tokens "${tokens};")
  string(REGEX REPLACE "(${word})[(];" "\\1;(;" tokens "${tokens}")
  string(REGEX REPLACE "\n;(#|%:);([^\n]*)" "begin directive;\\2end directive;" tokens "${tokens}")
  string(REPLACE "\n;" "" tokens "${tokens}")
  string(SHA256 hash "${tokens}")
  set(${result} ${hash} PARENT_SCOPE)
endfunction()

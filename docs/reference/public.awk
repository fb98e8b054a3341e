# Blanks each `detail` namespace of a header, so that Doxygen reads only what is public. Lines keep their numbers.
/^namespace ([a-z_]+::)*detail \{$/ { start = NR }
start {
  # clang-format leaves the comment off the end of a namespace that holds one line.
  if (/^\}  \/\/ namespace ([a-z_]+::)*detail$/ || (NR == start + 2 && $0 == "}")) start = 0
  $0 = ""
}
{ print }

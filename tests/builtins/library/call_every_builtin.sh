#!/bin/bash
# call_every_builtin.sh OUTPUT CLANG [FLAG...]: writes bitcode that calls every overload of every built-in function.
#
# The names come from opencl-c.h. The overloads come from the table inside Clang, which is what programs see: a call
# that matches none of them leaves them all listed in the syntax tree.
set -euo pipefail
export LC_ALL=C
output=$1
shift

names() {
  "$@" -cl-no-stdinc -include opencl-c.h -E -P -x cl /dev/null |
    grep -oP '\w+(?= ?\([^()]*\) *;)' | grep -vE '^printf$' | sort -u
}

syntax_tree_of_bad_calls() {
  sed 's/.*/void bad_&() { &(0, 0, 0, 0, 0, 0, 0); }/' |
    { "$@" -fsyntax-only -ferror-limit=0 -Xclang -ast-dump=json -x cl - 2>/dev/null || true; }
}

# The tree prints types in forms that are not OpenCL C.
respell_types() {
  grep -E '"(kind|name|qualType)":' | sed -E '/qualType/ {
    s/__(size_t|ptrdiff_t)/\1/g
    s/unsigned /u/g
    s/_Atomic\((\w+)\)/atomic_\1/g
    s/\) __attribute__[^"]*"/)"/
    s/(char|short|int|long|half|float|double)([a-z_ *]*) __attribute__\(\(ext_vector_type\(([0-9]+)\)\)\)/\1\3\2/g
  }'
}

good_calls() {
  awk -F'"' '
    BEGIN { print "#pragma OPENCL EXTENSION cl_khr_fp16 : enable" }
    $2 == "kind" { kind = $4 }
    $2 == "name" { name = $4; if (name ~ /^bad_/) started = 1 }
    $2 == "qualType" && started && kind == "FunctionDecl" && name !~ /^bad_/ {
      list = substr($4, index($4, " (") + 2)
      sub(/\)$/, "", list)
      count = list == "void" ? 0 : split(list, types, ", ")
      parameters = arguments = ""
      for (i = 1; i <= count; ++i) {
        parameters = parameters (i > 1 ? ", " : "") types[i] " a" i
        arguments = arguments (i > 1 ? ", " : "") "a" i
      }
      print "void call_" NR "(" parameters ") { " name "(" arguments "); }"
    }'
}

names "$@" | syntax_tree_of_bad_calls "$@" | respell_types | good_calls |
  "$@" -w -O0 -c -emit-llvm -x cl - -o "$output"

#compdef claro
# The words come from claro's own help, so they are never out of date.

local claro=$words[1] dashes=$words[(i)--]
if (( dashes < CURRENT )); then
  shift $dashes words
  (( CURRENT -= dashes ))
  _normal
elif (( CURRENT == 2 )); then
  compadd -- --help --version $($claro --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\) .*/\1/p')
elif [[ $PREFIX == -* ]]; then
  compadd -- $($claro $words[2] --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]+')
elif [[ $words[CURRENT-1] == (--device|--for) ]]; then
  compadd best gpu cpu accelerator claro rank
else
  _files
fi

# shellcheck shell=bash
# Completes `claro`. The words come from its own help, so they are never out of date.

_claro() {
  local claro=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices index
  for ((index = 2; index < COMP_CWORD; ++index)); do
    [[ ${COMP_WORDS[index]} == -- ]] || continue
    # The rest is another program's.
    ! declare -F _command_offset >/dev/null || _command_offset $((index + 1))
    return
  done

  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$claro" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    choices=$("$claro" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]+' | sort -u)
  elif [[ $previous == --device || $previous == --for ]]; then
    choices="best gpu cpu accelerator claro rank"
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _claro claro

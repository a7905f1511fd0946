# Completion for burin-cli. Commands, options and passes come from the program's own help.
# shellcheck shell=bash

_burin_cli()
{
  local program=$1 word=$2 previous=$3 words
  if ((COMP_CWORD == 1)); then
    words="--help --version $(LC_ALL=C "$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    words=$(LC_ALL=C "$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n 's/^  \(-., \)\?\(--[a-z0-9-]\+\).*/\2/p')
  else
    case ${COMP_WORDS[1]}:$previous in
      rewrite:--pass | rewrite:-p) words=$("$program" rewrite --list | grep -o '^[a-z0-9-]\+') ;;
      *:--runtime | *:--other-runtime | *:--optimized-by) words='burin onnxruntime reference' ;;
      show:--view) words='graph io tree proto' ;;
      export:--colour) words='operator precision' ;;
      export:--engine) words='dot neato' ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _burin_cli burin-cli

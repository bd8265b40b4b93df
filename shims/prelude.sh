# shellcheck shell=sh
# What a document's sh, dash or zsh reads first. See prelude.bash, which has the same functions.
: "${__shimdoc_pipe?}"

if [ -n "${ZSH_VERSION-}" ]; then
  setopt interactive_comments no_bang_hist no_prompt_sp no_prompt_cr no_check_jobs no_hup no_bg_nice no_notify
  __shimdoc_builtin=builtin
else
  __shimdoc_builtin='command'
fi

__shimdoc_send() {
  "$__shimdoc_builtin" test -p "$__shimdoc_pipe" || "$__shimdoc_builtin" exit 125
  "$__shimdoc_builtin" printf "\\000$1%s\\000" "$2" >>"$__shimdoc_pipe"
}

# These shells print their prompts even when they read a script.
PS1='' PS2=''

__shimdoc() {
  set -- "$?"
  PS1='' PS2=''
  # A new job ignores TERM, as this shell does, until it has run for a moment.
  case ${!-} in "${__shimdoc_job-}") ;; *) __shimdoc_job=$! && __shimdoc_send '\003' "$!" ;; esac
  __shimdoc_send '\001' "$1"
  return "$1"
}

# The line that calls this has set the variables.
# shellcheck disable=SC2154,SC3044
__shimdoc_zsh() {
  PS1='' PS2=''
  builtin typeset -g +x __shimdoc_statuses __shimdoc_word
  set -- "$__shimdoc_statuses"
  __shimdoc_statuses=''
  __shimdoc_send '\001' "$1"
  return "${1%% *}"
}

__shimdoc_answer() {
  __shimdoc_send '\002' "$1"
}

__shimdoc_aside() {
  "$__shimdoc_builtin" eval "$1"
  return "$2"
}

__shimdoc_return() {
  "$__shimdoc_builtin" unset __shimdoc_last
  return "$1"
}

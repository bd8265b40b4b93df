# shellcheck shell=bash disable=SC2016,SC2034,SC2064,SC2128,SC2317
# Every bash reads this through BASH_ENV, and then logs each command of the covered files once. The runner fills in
# the words between two @. src/coverage/record.rs describes the log, and src/shell/rider.rs the variables
# __shimdoc_ride and __shimdoc_ridden. All state is in arrays, which `set -a` does not export.
{
  __shimdoc_at=(0 0 "$_")
  __shimdoc_earlier=(@EARLIER@)
} 2>/dev/null
# shellcheck source=/dev/null
if { [[ $- != *i* && -r $__shimdoc_earlier ]]; } 2>/dev/null; then . "$__shimdoc_earlier"; fi
{
  __shimdoc_log=(@LOG@ @NAMES@)
  __shimdoc_others=(@OTHERS@)
  __shimdoc_dirs=("${PWD-}")

  # Notes why some lines may go unseen from here on.
  __shimdoc_lose() {
    builtin printf '%s\0' lost "${BASH_SOURCE[3]-}" "${FUNCNAME[3]-}" 0 0 "$1" 0 >>"$__shimdoc_log" || builtin :
  }

  # Takes the trap away, before a command that it would disturb.
  __shimdoc_leave() {
    [[ ! ${__shimdoc_ridden-} ]] || builtin trap - DEBUG
    [[ ${__shimdoc_ridden-T} == *T* ]] || builtin set +T
    builtin unset __shimdoc_ride __shimdoc_ridden
  }

  # Keeps these functions out of a list of the script's own. The trap defines them again.
  __shimdoc_hide() {
    builtin set -- __shimdoc_{lose,leave,hide,share_trap,notice,find,line}
    __shimdoc_hidden=("$(builtin declare -f "$@"); builtin export -nf $1 $2 $3 $4 $5 $6 $7; __shimdoc_hidden=()")
    builtin unset -f "$@"
  }

  # bats has a DEBUG trap in every test. Its next `trap` sets that behind ours.
  __shimdoc_share_trap() {
    function trap {
      builtin unset -f trap
      builtin trap '@HOOK@ [[ ${__shimdoc_ridden-T} != *T* && $BASH_SUBSHELL -gt 0 ]] || '"$1" DEBUG
    }
  }

  # Looks at a command that may concern the trap. Returns 1 if it must be looked at next time too.
  __shimdoc_notice() {
    builtin local __shimdoc_command="$BASH_COMMAND" __shimdoc_options
    # In a document's shell, such commands are the runner's own.
    [[ $- == *i* ]] || __shimdoc_command=${__shimdoc_command#builtin }
    [[ $__shimdoc_command != 'trap '*[\"\'] ]] || __shimdoc_command=${__shimdoc_command//[\"\']/}
    __shimdoc_options=${__shimdoc_command#set }
    __shimdoc_options=${__shimdoc_options%% *}
    case $__shimdoc_command in
    *__shimdoc_* | 'trap -p'* | 'trap - RETURN' | 'set --'*) ;;
    '. '* | 'source '*)
      # A file's name may be relative to where it was sourced.
      [[ ${PWD-} == "$__shimdoc_dirs" ]] || __shimdoc_dirs=("${PWD-}" "${__shimdoc_dirs[@]:0:16}") __shimdoc_seen=()
      builtin return 1
      ;;
    "trap 'bats_debug_trap "*) __shimdoc_share_trap ;;
    'trap '*' DEBUG' | 'trap '*' DEBUG '*)
      [[ $0 == */bats-exec-* ]] || __shimdoc_lose debug
      __shimdoc_leave
      ;;
    'trap '*' RETURN' | 'trap '*' RETURN '* | 'trap '*' return')
      # Under `set -T`, it would fire for the functions below its own too.
      if [[ ${__shimdoc_ridden-T} != *T* ]]; then
        __shimdoc_lose return
        __shimdoc_ridden[2]=paused
        builtin set +T
      fi
      ;;
    'set '* | 'shopt '*)
      case $__shimdoc_options:$__shimdoc_command in
      -*[vr]*:set* | *'-o verbose'*)
        __shimdoc_lose option
        __shimdoc_leave
        ;;
      -*T*:set* | *'-o functrace'* | *'-s extdebug'*)
        [[ ! ${__shimdoc_ridden-} ]] || __shimdoc_ridden[0]=T
        builtin return 1
        ;;
      +*T*:set* | *'+o functrace'* | *'-u extdebug'*)
        # The next command comes here, and gets the option back.
        [[ ! ${__shimdoc_ridden-} ]] || __shimdoc_ridden[0]=-
        __shimdoc_seen=()
        builtin return 1
        ;;
      esac
      ;;
    'declare -'[fF] | 'typeset -'[fF] | 'compgen '*'A function'*)
      [[ $- == *i* ]] || __shimdoc_hide
      builtin return 1
      ;;
    set | declare | 'declare -p')
      __shimdoc_seen=()
      builtin return 1
      ;;
    BASH_XTRACEFD=* | *' BASH_XTRACEFD='* | 'ulimit '*f' '* | 'ulimit '[0-9]* | 'ulimit '*n' '?)
      __shimdoc_lose option
      __shimdoc_leave
      ;;
    esac
  }

  # Notes the absolute path of a file that may be covered, and - for any other.
  __shimdoc_find() {
    builtin local __shimdoc_directory __shimdoc_path="$1"
    if [[ $__shimdoc_path != /* ]]; then
      for __shimdoc_directory in "${__shimdoc_dirs[@]}" "${PWD-}"; do
        __shimdoc_path=$__shimdoc_directory/$1
        [[ ! -f $__shimdoc_path ]] || builtin break
      done
    fi
    [[ ${__shimdoc_log[1]} == */"${1##*/}"/* || -L $__shimdoc_path ]] || __shimdoc_path=-
    __shimdoc_seen[file:$1]=$__shimdoc_path
  }

  # Takes the caller's function. The last argument keeps `$_`. The first line shows how bash counts lines now.
  __shimdoc_line() {
    __shimdoc_at[1]=$LINENO
    builtin local __shimdoc_source="${BASH_SOURCE[1]-}" __shimdoc_lead __shimdoc_letters=
    [[ $- == *T* || ! ${__shimdoc_ridden-} || ${__shimdoc_ridden[2]-} ]] || builtin set -T
    [[ ${__shimdoc_seen[file:$__shimdoc_source]-} ]] || __shimdoc_find "$__shimdoc_source"
    if [[ ${__shimdoc_seen[file:$__shimdoc_source]} != - ]]; then
      __shimdoc_lead=${BASH_COMMAND:0:6}
      [[ ${#BASH_COMMAND} -gt 300 ]] ||
        __shimdoc_letters=${BASH_COMMAND//[!abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ]/}
      builtin printf '%s\0' line "${__shimdoc_seen[file:$__shimdoc_source]}" "$1" "${__shimdoc_at[0]}" "${__shimdoc_at[1]}" \
        "${__shimdoc_lead%%[![:alpha:]]*}" "$((${#__shimdoc_letters} << 12 | 63#0$__shimdoc_letters & 4095))" \
        >>"$__shimdoc_log" || builtin :
    fi
    if [[ $__shimdoc_source == environment && $1 ]]; then
      builtin printf '%s\0' lost '' "$1" 0 0 imported 0 >>"$__shimdoc_log" || builtin :
    fi
    for __shimdoc_lead in ${__shimdoc_others+"${__shimdoc_others[@]}"}; do
      [[ " $BASH_COMMAND " != *[![:alnum:]._-]"$__shimdoc_lead"[![:alnum:]._-]* ]] ||
        builtin printf '%s\0' lost "$__shimdoc_lead" '' 0 0 named 0 >>"$__shimdoc_log" || builtin :
    done
    case $BASH_COMMAND in
    '. '* | source* | trap* | set* | shopt* | declare* | typeset* | compgen* | ulimit* | builtin* | *XTRACEFD*) __shimdoc_notice || builtin return 0 ;;
    esac
    __shimdoc_source=$__shimdoc_source:$1:${__shimdoc_at[0]}:$BASH_COMMAND
    __shimdoc_seen[$__shimdoc_source]=y
  }

  if [[ ${BASH_VERSINFO[0]} -lt 4 ]]; then
    __shimdoc_lose old
  else
    builtin declare -A __shimdoc_seen
    __shimdoc_seen=() __shimdoc_is_ready=(y)
    # A document's shell sets the trap for each command.
    case $-:${BASH_XTRACEFD-} in
    *i*:*) ;;
    *v*:* | *:?*) __shimdoc_lose option ;;
    *)
      __shimdoc_ride=(:) __shimdoc_ridden=("$-")
      builtin set -T
      builtin trap '@HOOK@' DEBUG
      ;;
    esac
  fi
  builtin : "${__shimdoc_at[2]}"
} 2>/dev/null

# shellcheck shell=bash
# Bash completion for pmtop. The program supplies the names: see ui/cli/options/complete.h.

# Names come from files, so they never pass through compgen -W, which would expand them.
_pmtop() {
    local word=$2 kind quoting count line rest
    local -a answer
    COMPREPLY=()
    mapfile -t answer < <("${1/#\~\//$HOME/}" --complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
    IFS=' ' read -r kind quoting count <<<"${answer[0]-}"

    if [[ $kind == command && $count == 1 && $word != */* ]]; then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
    elif [[ $kind == command || $kind == files ]]; then
        compopt -o default
    fi

    [[ $quoting == escaped ]] && word=${word%\\}
    for line in "${answer[@]:2}"; do
        rest=${line%%$'\t'*}
        if [[ $quoting == quoted ]]; then
            [[ $rest == *[\'\"\\\$\`!]* ]] && continue
        elif [[ $rest == *[^[:alnum:]_./:-]* ]]; then
            printf -v rest %q "$rest"
        fi
        COMPREPLY+=("$word$rest")
    done
}

complete -F _pmtop pmtop

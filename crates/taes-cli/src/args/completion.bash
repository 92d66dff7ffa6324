
# The function above offers only options where a file may stand, and splits names at their spaces.
_taes() {
    local word="${2-${COMP_WORDS[COMP_CWORD]}}" before="${3-${COMP_WORDS[COMP_CWORD - 1]}}" name
    [[ "$before" == = ]] && before="${COMP_WORDS[COMP_CWORD - 2]}"
    if [[ "$word" == -* || "$COMP_CWORD" -lt 2 || " @TAKE_FILES@ " != *" ${COMP_WORDS[1]} "* ]] ||
        [[ " @TAKE_WORDS@ " == *" $before "* ]]; then
        _taes_words "${1-${COMP_WORDS[0]}}" "$word" "$before"
        return
    fi
    compopt -o filenames 2>/dev/null
    COMPREPLY=()
    while IFS= read -r name; do
        COMPREPLY+=("$name")
    done < <(compgen -f -- "$word")
}

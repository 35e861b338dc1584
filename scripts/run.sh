#!/bin/sh
# run.sh PMTOP [ARGUMENT...]: start pmtop, through sudo where counting on all CPUs needs that.
set -eu

pmtop=$1

may_count_all_cpus() {
    "$pmtop" info --json | grep -Eq '"cpu_wide": *true'
}

if [ "$(id -u)" = 0 ] || may_count_all_cpus; then
    exec "$@"
fi

if command -v sudo >/dev/null 2>&1; then
    echo "Counting on all CPUs needs privilege here, so pmtop starts through sudo."
    echo "To count only your own processes, without sudo, run $pmtop."
    if sudo true; then
        # sudo would otherwise give pmtop root's sets and settings.
        exec sudo env HOME="$HOME" \
            ${XDG_CONFIG_HOME:+"XDG_CONFIG_HOME=$XDG_CONFIG_HOME"} \
            ${XDG_DATA_HOME:+"XDG_DATA_HOME=$XDG_DATA_HOME"} \
            ${XDG_CACHE_HOME:+"XDG_CACHE_HOME=$XDG_CACHE_HOME"} \
            ${XDG_STATE_HOME:+"XDG_STATE_HOME=$XDG_STATE_HOME"} \
            ${NO_COLOR:+"NO_COLOR=$NO_COLOR"} ${COLORFGBG:+"COLORFGBG=$COLORFGBG"} "$@"
    fi
fi

echo "Without sudo, pmtop counts only what your user may."
exec "$@"

#!/bin/sh
# fuzz.sh BUILD SECONDS NAME...: fuzz each target for that long; with 0, only run its seeds.
set -eu

build=$1
seconds=$2
shift 2
passed=0
failed=0

# New inputs go to the first folder, so the seeds stay as they are.
fuzz() {
    seeds=tests/fuzz/seeds/$1
    if [ ! -d "$seeds" ]; then
        echo "$seeds is missing"
        return 1
    fi
    program=$build/tests/fuzz/fuzz_$1
    limits="-timeout=10 -rss_limit_mb=2048 -artifact_prefix=$build/findings/$1-"
    mkdir -p "$build/inputs/$1" "$build/findings"
    # shellcheck disable=SC2086 # a list of options
    if [ "$seconds" = 0 ]; then
        "$program" $limits -runs=0 "$seeds"
    else
        "$program" $limits -max_total_time="$seconds" "$build/inputs/$1" "$seeds"
    fi
}

export UBSAN_OPTIONS=print_stacktrace=1
for name in "$@"; do
    log=$build/$name.log
    if fuzz "$name" >"$log" 2>&1; then
        passed=$((passed + 1))
        echo "ok    fuzz/$name: $(grep '^Done' "$log")"
    else
        failed=$((failed + 1))
        echo "FAIL  fuzz/$name: the end of $log"
        grep -v '^#[0-9]' "$log" | tail -n 80
    fi
done

echo "$passed passed, $failed failed, 0 skipped"
[ "$failed" = 0 ] && [ "$passed" != 0 ]

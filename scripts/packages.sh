#!/bin/sh
# packages.sh check|install GROUP...: name, or install, what is missing from these groups of
# packages.txt.
set -eu

table=$(dirname "$0")/packages.txt
action=$1
shift
groups=" $* "

has() {
    command -v "$1" >/dev/null 2>&1
}

present() {
    name=${1#*:}
    compiler=${CC:-cc}
    case $1 in
    compiler:) has "${compiler%% *}" ;;
    command:*) has "$name" ;;
    file:*) [ -e "$name" ] ;;
    header:*) echo "#include <$name>" | $compiler -E -x c - >/dev/null 2>&1 ;;
    library:*) [ -e "$(gcc -print-file-name="$name" 2>/dev/null)" ] ;;
    module:*) /usr/bin/python3 -c "import $name" 2>/dev/null ;;
    font:*) find /usr/share/fonts -name "$name" 2>/dev/null | grep -q . ;;
    clang-runtime:*)
        find "$(clang -print-resource-dir 2>/dev/null)/lib/" -name "libclang_rt.$name*" \
            2>/dev/null | grep -q .
        ;;
    esac
}

# Prints the names of the missing packages on one line.
missing_packages() {
    while read -r group probe debian fedora arch; do
        case $groups in *" $group "*) ;; *) continue ;; esac
        present "$probe" && continue
        if [ "$debian" = linux-perf ] && grep -qs '^ID.*ubuntu' /etc/os-release; then
            debian=linux-tools-generic
        fi
        case $manager in
        dnf) echo "$fedora" ;;
        pacman) echo "$arch" ;;
        *) echo "$debian" ;;
        esac
    done <"$table" | sort -u | paste -s -d ' ' -
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

if has apt-get; then
    manager=apt-get installer='apt-get install -y --no-install-recommends'
elif has dnf; then
    manager=dnf installer='dnf install -y'
elif has pacman; then
    manager=pacman installer='pacman -S --needed --noconfirm'
else
    manager='' installer=''
fi

missing=$(missing_packages)
[ -n "$missing" ] || exit 0

case " $missing " in *" - "*) fail "This target needs Debian's packages: see $table." ;; esac
[ -n "$manager" ] || fail "Missing packages, by their Debian names: $missing" \
    "Install this system's equivalents and try again."
[ "$action" = install ] || fail "Missing packages: $missing" \
    "Run 'make run', which installs them, or: sudo $installer $missing"
[ "$(id -u)" = 0 ] || has sudo || fail "Missing packages: $missing" \
    "There is no sudo here. Run as root: $installer $missing"

echo "Installing missing packages with $manager: $missing"
if [ "$manager" = apt-get ]; then
    # One unreachable source must not stop what the others can supply.
    as_root apt-get update -qq || true
    installer="env DEBIAN_FRONTEND=noninteractive $installer -qq -o DPkg::Lock::Timeout=300"
fi
# shellcheck disable=SC2086 # both are lists of words
as_root $installer $missing

missing=$(missing_packages)
[ -z "$missing" ] || fail "Still missing after the installation: $missing"

#!/bin/sh
# unpack-packages.sh HOW ARCH FOLDER PACKAGE...: unpack Debian packages into FOLDER, once.
# HOW is "alone", "with-dependencies", or "kernel" for the image that a metapackage stands for.
# apt keeps its state beside FOLDER, so this needs no root and changes nothing on the host.
set -eu

how=$1
arch=$2
folder=$(realpath -m "$3")
shift 3
request="$how $arch $*"
state=$(dirname "$folder")/apt-$arch

mkdir -p "$state/lists/partial"
exec 9>"$state/in-use"
flock 9
[ "$(cat "$folder/.unpacked" 2>/dev/null)" != "$request" ] || exit 0

downloads=$(mktemp -d "$state/downloads.XXXXXX")
trap 'rm -rf "$downloads"' EXIT
mkdir "$downloads/partial"
: >"$state/status"

private() {
    tool=$1
    shift
    "$tool" -o APT::Architecture="$arch" -o APT::Architectures="$arch" \
        -o Dir::State::Lists="$state/lists" -o Dir::State::status="$state/status" \
        -o Dir::State::extended_states="$state/extended" -o Dir::Cache="$state" \
        -o Dir::Cache::archives="$downloads" -o APT::Sandbox::User="$(id -un)" \
        -o APT::Install-Recommends=false -o Debug::NoLocking=true "$@"
}

echo "Downloading for $arch into $folder: $*"
if [ -z "$(find "$state" -maxdepth 1 -name updated -mmin -60)" ]; then
    # One unreachable source must not stop what the others can supply.
    private apt-get -qq update && touch "$state/updated"
fi

cd "$downloads"
case $how in
alone) private apt-get -qq download "$@" ;;
with-dependencies) private apt-get -qq --download-only install "$@" ;;
kernel)
    image=$(private apt-cache depends "$1" | awk '/Depends: linux-image/ { print $2; exit }')
    private apt-get -qq download "${image:-$1}"
    ;;
esac

rm -rf "$folder"
mkdir -p "$folder"
for package in ./*.deb; do
    if [ "$how" = kernel ]; then
        dpkg-deb --fsys-tarfile "$package" | tar -xO --wildcards './boot/vmlinuz-*' >"$folder/vmlinuz"
    else
        dpkg-deb --extract "$package" "$folder"
    fi
done

# An absolute link would lead out of the folder, to the host's file or to nothing.
find "$folder" -type l -lname '/*' | while read -r link; do
    ln -sfn "$folder$(readlink "$link")" "$link"
done
echo "$request" >"$folder/.unpacked"

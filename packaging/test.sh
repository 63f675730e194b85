#!/usr/bin/env bash
# test.sh PACKAGE: installs it in a fresh, minimal Debian 12, which proves its dependencies, and
# runs the main job there as its unit would. Needs root, and takes a minute or two.
set -euo pipefail

mirror=$(apt-get indextargets --format "\$(REPO_URI)" "Codename: bookworm" "Origin: Debian" | sed -n 1p)
root=$(mktemp -d /var/tmp/hermod-root-XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

echo "Making a Debian root"
debootstrap --variant=minbase bookworm "$root" "$mirror" >/dev/null
cp "$1" "$root/hermod.deb"
cp "$(dirname "$0")/test_installed.sh" "$root/"
# In namespaces of its own, so that no mount or process outlives the test.
unshare --mount --pid --fork --mount-proc="$root/proc" chroot "$root" /test_installed.sh

# What both prepare-SUITE scripts need. Each takes ROOT, a linked copy of the guest's files, and OUT,
# the folder that the guest will see as /mnt/out.
set -euo pipefail
root=$1 out=$2
checkout=$(realpath "$(dirname "$0")/../../..")
venv=/home/technician/venv

in_guest() { chroot "$root" env --ignore-environment PATH=/usr/sbin:/usr/bin "$@"; }

# Usage: install_wheel SOURCE ENVIRONMENT
install_wheel() {
    rm -rf "$root/wheels"
    python3 -m pip --quiet wheel --no-deps --wheel-dir "$root/wheels" "$1"
    in_guest runuser --user technician -- "$2/bin/python" -m pip --quiet install \
        --no-index --find-links /wheels --no-deps --force-reinstall paraph
    # The guest's disk keeps only whole seconds, and numba's cache depends on these times.
    find "$root$2"/lib/*/site-packages/paraph_verifier -name '*.py' -exec touch --date=@1700000000 {} +
}

# Usage: release_of ENVIRONMENT [MODULE]
release_of() {
    in_guest "$1/bin/python" -Bc \
        "from ${2:-paraph_deploy}.release import release_name as n; print('/opt/paraph/releases/' + n())"
}

# Emulated, each compilation of the matcher would take minutes. So do it here, for any processor.
# Usage: compile_matcher ENVIRONMENT [MODULE]
compile_matcher() {
    local release
    release=$(release_of "$@")
    mkdir -p "$root"/{opt/paraph/releases,etc/systemd/system.conf.d}
    printf '[Manager]\nDefaultEnvironment=NUMBA_CPU_NAME=generic\n' \
        > "$root/etc/systemd/system.conf.d/rig.conf"
    ln -s "$1" "$root$release"
    in_guest NUMBA_CPU_NAME=generic NUMBA_CACHE_DIR=/var/cache/paraph "$release/bin/python" -c \
        "from ${2:-paraph_deploy}.live import WARM_UP; exec(WARM_UP)"
    rm -r "$root/opt/paraph"
}

# Makes a later release of ENVIRONMENT, by adding an empty file, and gives it the compiled matcher.
# Usage: make_later ENVIRONMENT
make_later() {
    local first later folder
    first=$(release_of "$1")
    touch "$(echo "$root$1"/lib/*/site-packages)/paraph/upgraded"
    later=$(release_of "$1")
    for folder in $(cd "$root$1" && find lib/*/site-packages/paraph_verifier -type d); do
        if [ -d "$(cache_of "$first/$folder")" ]; then
            cp --archive "$(cache_of "$first/$folder")" "$(cache_of "$later/$folder")"
        fi
    done
}

# numba names a folder of its cache after the source's folder and a hash of that folder's path.
cache_of() { echo "$root/var/cache/paraph/${1##*/}_$(printf %s "$1" | sha1sum | cut -c-40)"; }

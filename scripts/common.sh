# shellcheck shell=bash
# What the scripts share: installing the packages that are missing, and building with meson.
# Sourcing this file moves to the top of the source tree.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
venv=$PWD/build-venv

say() {
    printf '%s\n' "$*" >&2
}

has() {
    command -v "$1" >/dev/null
}

apt_get() {
    local sudo=()
    if ((EUID != 0)); then
        has sudo || {
            say "There is no sudo here. As root, run: apt-get $*"
            exit 1
        }
        sudo=(sudo)
    fi
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 -qq "$@" >&2
}

# Once per run. One unreachable repository need not stop the others from serving.
update_package_lists() {
    [[ -z ${lists_updated-} ]] || return 0
    apt_get update || say "Some package lists could not be updated; going on with the rest."
    lists_updated=yes
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

install_packages() {
    local package missing=()
    has apt-get || return 0
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing ${missing[*]}"
    update_package_lists
    apt_get install -y --no-install-recommends "${missing[@]}"
}

# Prints the names that match a pattern: of installed packages if there are any, or else of those
# that could be installed.
find_packages() {
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | grep -Ex "$1" ||
        apt-cache search --names-only "^($1)\$" | cut -d ' ' -f 1 | grep -Ex "$1" || true
}

# install_optional PATTERN CONSEQUENCE. Of several versions, it takes the oldest.
install_optional() {
    local found
    found=$(find_packages "$1")
    if [[ -z $found ]] && ! compgen -G '/var/lib/apt/lists/*_main_*Packages*' >/dev/null; then
        update_package_lists
        found=$(find_packages "$1")
    fi
    if [[ -n $found ]]; then
        install_packages "$(sort -V <<<"$found" | sed -n 1p)"
    else
        say "$2"
    fi
}

# CUDA needs the clang of the LLVM that the build takes, and its OpenMP for programs that use that.
install_clang() {
    local version
    version=$(find_packages 'llvm-(19|[2-9][0-9])-dev' | sort -V | sed -n '1s/[^0-9]//gp')
    [[ -n $version ]] || return 0
    install_packages "clang-$version"
    # Each version of OpenMP would remove any other.
    compgen -G '/usr/lib/llvm-*/lib/libomp.so.5' >/dev/null || install_packages "libomp-$version-dev"
}

# Installs whatever the library, the examples and the tests need and this machine lacks.
install_dependencies() {
    if ! has apt-get; then
        say "This is not Debian or Ubuntu, so nothing is installed; meson will name what it lacks."
        return
    fi
    local packages=(libc6-dev opencl-c-headers ocl-icd-opencl-dev pocl-opencl-icd libsleef-dev
        libffi-dev libcunit1-dev libstb-dev python3-dev python3-venv liblua5.4-dev lua5.4
        libclblast-dev libopenblas-dev)
    has "${CC:-cc}" || packages+=(gcc)
    has c++ || packages+=(g++)
    has make || packages+=(make)
    has cmake || packages+=(cmake)
    has pkg-config || packages+=(pkg-config)
    has mpiexec || packages+=(mpich libmpich-dev)
    has meson || packages+=(meson)
    has ninja || packages+=(ninja-build)
    install_packages "${packages[@]}"
    install_optional 'llvm-(19|[2-9][0-9])-dev' \
        "No LLVM 19 or newer is packaged for this system: building without the JIT and CUDA."
    install_clang
    has oclgrind || install_optional oclgrind \
        "Oclgrind is not packaged for this system: the tests that need it are left out."
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local log
    log=$("$@" 2>&1) || {
        say "$log"
        exit 1
    }
}

is_recent_python() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

# Prints PYTHON, or else the system's own interpreter, whose headers have been installed, or else
# the one on the path. It fails if that leaves none that is recent enough.
find_python() {
    local python
    for python in "${PYTHON:-/usr/bin/python3}" "${PYTHON:-python3}"; do
        is_recent_python "$python" && echo "$python" && return
    done
    say "There is no Python 3.11 or newer here; PYTHON can name one."
    return 1
}

# Installs dependency groups of pyproject.toml in $venv, which it makes if need be.
install_python_groups() {
    local python group
    if [[ ! -f $venv/native.ini ]] || ! "$venv/bin/pip" --version &>/dev/null; then
        python=$(find_python) || exit
        quietly "$python" -m venv --clear "$venv"
        quietly "$venv/bin/pip" install 'pip>=25.1' # the first to know groups
        printf "[binaries]\npython = '%s'\npython3 = python\n" "$venv/bin/python" >"$venv/native.ini"
    fi
    for group; do
        ! cmp -s pyproject.toml "$venv/$group.installed" || continue
        say "Installing the $group group in $venv"
        quietly "$venv/bin/pip" install --group "$group"
        cp pyproject.toml "$venv/$group.installed"
    done
}

# The same, for a script that can go on without Python.
try_python_groups() {
    (install_python_groups "$@") || {
        say "Going on without Python."
        return 1
    }
}

# configure FOLDER [MESON OPTION...], for the Python of $venv if there is one. What has been
# installed there since the last time may let more be built.
configure() {
    local folder=$1 native=()
    shift
    [[ ! -f $venv/native.ini ]] || native=(--native-file "$venv/native.ini")
    if [[ ! -f $folder/build.ninja ]]; then
        quietly meson setup "${native[@]}" "$@" "$folder"
    elif ((${#native[@]})) && ! grep -q '^native_file' "$folder/meson-private/cmd_line.txt"; then
        # Meson takes a native file only at the start. Wiping keeps the folder's options.
        quietly meson setup --wipe "${native[@]}" "$@" "$folder"
    elif (($#)) || [[ $venv -nt $folder/build.ninja ]]; then
        quietly meson setup --reconfigure "$@" "$folder"
    fi
}

# build FOLDER [TARGET...]
build() {
    say "Building in $1"
    ninja -C "$@" >&2
}

# Runs the tests of a build folder, and ends with their tally.
run_tests() {
    local log=$1/meson-logs/testlog.json status=0
    rm -f "$log"
    meson test -C "$1" --no-rebuild --print-errorlogs "${@:2}" || status=$?
    [[ -f $log ]] || return 1
    python3 - "$log" <<'END'
import json, sys
results = [json.loads(line)["result"] for line in open(sys.argv[1], encoding="utf-8")]
passed = results.count("OK")
print(f"{passed} passed, {len(results) - passed - results.count('SKIP')} failed")
END
    return $((status != 0))
}

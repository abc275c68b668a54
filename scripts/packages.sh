# shellcheck shell=bash
# Finds and installs missing system packages. Sourced by scripts/run, scripts/test and .ci/run.
#
# A need is met by the thing itself, wherever it came from, so the checks hold on any distribution. Only the names are
# Debian's. This has to work in bash 3.2, which macOS ships.

missing=""

# need PACKAGES CHECK...: notes the packages as missing unless the check succeeds.
need() {
    local packages=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $packages"
}

is_linux() {
    [ "$(uname -s)" = Linux ]
}

has_library() {
    [[ "$(PATH="$PATH:/sbin:/usr/sbin" ldconfig -p)" == *"$1 "* ]]
}

# has_vulkan_driver PATTERN: whether a driver's manifest has such a name.
has_vulkan_driver() {
    compgen -G "/usr/share/vulkan/icd.d/$1" || compgen -G "/etc/vulkan/icd.d/$1"
}

# Rust links through cc, which is of no use without the C library's start-up files.
can_link() {
    local folder status=0
    folder=$(mktemp -d)
    echo 'int main(void) { return 0; }' | cc -x c -o "$folder/probe" - || status=1
    rm -rf "$folder"
    return $status
}

need_to_build() {
    # A shell that was open while rustup installed does not have it on its path yet.
    command -v cargo >/dev/null || PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"
    if ! command -v cargo >/dev/null; then
        echo "cargo was not found. Install Rust 1.95 or later, for example with rustup." >&2
        exit 1
    fi
    need "gcc libc6-dev" can_link
}

# need_to_draw PATTERN: the Vulkan loader, and a driver whose manifest has such a name.
need_to_draw() {
    is_linux || return 0
    need libvulkan1 has_library libvulkan.so.1
    need mesa-vulkan-drivers has_vulkan_driver "$1"
}

need_for_window() {
    is_linux || return 0
    need libx11-xcb1 has_library libX11-xcb.so.1
    need libxcursor1 has_library libXcursor.so.1
    need libxi6 has_library libXi.so.6
    need libxkbcommon-x11-0 has_library libxkbcommon-x11.so.0
}

need_to_test() {
    need_to_build
    is_linux || return 0
    # Only Mesa's software driver is sure to present to Xvfb.
    need_to_draw 'lvp_icd*.json'
    need_for_window
    need xvfb command -v Xvfb
    need xdotool command -v xdotool
    need zenity command -v zenity
}

# Installs what `need` has noted. Where it cannot, it names the packages and lets the caller try without them.
# Everything goes to standard error, since standard output may be a command's result.
install_missing() {
    local packages=$missing sudo=""
    missing=""
    [ -n "$packages" ] || return 0
    if ! { [ -e /etc/debian_version ] && command -v apt-get >/dev/null; }; then
        echo "These seem to be missing; install your system's equivalents of Debian's:$packages"
        return 0
    fi
    [ "$(id -u)" = 0 ] || sudo=sudo
    if [ -n "$sudo" ] && ! command -v sudo >/dev/null; then
        echo "System packages are missing, and there is no sudo. As root, run: apt-get install$packages"
        return 0
    fi
    echo "Installing missing system packages${sudo:+ with sudo}:$packages"
    # One unreachable source fails the update, though the others may have all that is needed.
    $sudo apt-get update -qq || true
    # shellcheck disable=SC2086 # The list is meant to be split.
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $packages </dev/null ||
        echo "They could not be installed. As root, run: apt-get install$packages"
} >&2

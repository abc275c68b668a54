# shellcheck shell=bash
# Builds for Windows from Linux. Sourced by scripts/platforms and scripts/package, after packages.sh.

WINDOWS=x86_64-pc-windows-gnu

has_std_for() {
    [ -d "$(rustc --print target-libdir --target "$1")" ]
}

# cargo_for TARGET COMMAND ARGUMENT...: uses the target's standard library, or else builds one from the rust-src component.
cargo_for() {
    local target=$1 command=$2
    shift 2
    if has_std_for "$target"; then
        cargo "$command" --locked --target "$target" "$@"
    elif [ -d "$(rustc --print sysroot)/lib/rustlib/src" ]; then
        RUSTC_BOOTSTRAP=1 cargo "$command" -Zbuild-std --locked --target "$target" "$@"
    else
        echo "Rust has no standard library for $target. Run: rustup target add $target" >&2
        return 1
    fi
}

need_for_windows() {
    need gcc-mingw-w64-x86-64-win32 command -v x86_64-w64-mingw32-gcc
    need librsvg2-bin command -v rsvg-convert
    need imagemagick command -v convert
}

# Leaves a release build with its icon in $windows_binary, and the icon beside it as rigscope.ico.
build_for_windows() {
    local folder=${CARGO_TARGET_DIR:-$PWD/target}/$WINDOWS/release
    mkdir -p "$folder"
    rsvg-convert -w 256 -h 256 assets/icon.svg | convert png:- -define icon:auto-resize=256,48,32,16 "$folder/rigscope.ico"
    echo "1 ICON \"$folder/rigscope.ico\"" | x86_64-w64-mingw32-windres -J rc -o "$folder/icon.o"
    cargo_for $WINDOWS rustc --release --bin rigscope -- -C "link-arg=$folder/icon.o"
    # shellcheck disable=SC2034 # For the caller.
    windows_binary=$folder/rigscope.exe
}

# shellcheck shell=bash
# What the CI scripts share. Each installs only what is missing.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The only paths outside the repository. CONTRIBUTING.md says what they hold.
POSEWIRE_DATA=$(realpath --canonicalize-missing "${POSEWIRE_DATA:-$root/../shared/data}")
POSEWIRE_TOOLS=$(realpath --canonicalize-missing "${POSEWIRE_TOOLS:-$POSEWIRE_DATA/../tools}")
export POSEWIRE_DATA POSEWIRE_TOOLS

# Every script builds with the same settings, so that none repeats another's work.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

step() { printf '\n== %s (%d s)\n' "$*" "$SECONDS"; }

fail() {
    echo "$*" >&2
    exit 1
}

# For a check that cannot run. .ci/run repeats these lines at its end.
skipped() { echo "SKIPPED: $*"; }

# Prints the path of the command. With the examples it has the tests' features, and so their build.
posewire_command() {
    (cd "$root" && cargo build --quiet --locked --bins --examples --target-dir target) || return
    echo "$root/target/debug/posewire"
}

# Installs Debian packages.
need_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    (
        # Scripts run side by side, and a second `apt-get update` fails where it could wait.
        flock 9
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq \
            --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
    ) 9</etc/apt
}

# Installs Rust's libraries for other targets.
need_targets() {
    local target fallback=$POSEWIRE_TOOLS/cross-setup
    (
        # Two rustups must not change one toolchain at once.
        flock 9
        for target in "$@"; do
            [[ -d $(rustc --print target-libdir --target "$target") ]] ||
                rustup target add "$target" ||
                { [[ -x $fallback ]] && "$fallback" "$target"; } ||
                fail "Rust's libraries for $target could not be installed."
        done
    ) 9<"$(rustc --print sysroot)"
}

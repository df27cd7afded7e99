# shellcheck shell=bash
# What the CI scripts share. Each installs only what is missing.

step() { printf '\n== %s (%d s)\n' "$*" "$SECONDS"; }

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
    local target fallback
    fallback=$(dirname "${BASH_SOURCE[0]}")/../../shared/tools/cross-setup
    for target in "$@"; do
        [[ -d $(rustc --print target-libdir --target "$target") ]] && continue
        rustup target add "$target" || { [[ -x $fallback ]] && "$fallback" "$target"; } || return 1
    done
}

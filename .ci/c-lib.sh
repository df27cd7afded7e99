# shellcheck shell=bash
# What the scripts for the C library share. They run in targets/c.

warnings=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

# build NAME FLAGS [CMAKE_OPTION...]
build() {
    local folder=target/cmake-$1 flags="${warnings[*]} $2"
    cmake -S . -B "$folder" --log-level=WARNING --no-warn-unused-cli \
        -DPOSEWIRE_CARGO_DIR="$PWD/target" \
        -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags" -DCMAKE_RULE_MESSAGES=OFF "${@:3}"
    cmake --build "$folder" --parallel "$(nproc)"
}

build_and_test() {
    build "$@"
    ctest --test-dir "target/cmake-$1" --output-on-failure --no-tests=error
}

# check_exports LIBRARY <NAMES: they must be those that the header declares.
check_exports() {
    sort | diff <(grep -v '^ *//' include/posewire.h | grep -oP '\bposewire_\w+(?=\()' | sort) - ||
        fail "$1 exports other than the header declares"
}

# check_needs LIBRARY ROW... <NAMES: they must be in those rows of the manual's table.
check_needs() {
    local row listed needed
    listed=$(for row in "${@:2}"; do grep "^| $row" ../../docs/c.md; done | grep -oP '\x60\K[\w*]+(?=\x60)')
    needed=$(sort)
    if grep -vx "${listed//\*/.*}" <<<"$needed"; then
        fail "$1 needs these, which docs/c.md does not list"
    fi
    echo "$1 needs: ${needed//$'\n'/ }"
}

# check_symbols ELF_FILE ROW...
check_symbols() {
    local symbols
    symbols=$(readelf --wide --symbols "$1" | awk '$5 == "GLOBAL" || $5 == "WEAK"')
    awk '$7 != "UND" { print $8 }' <<<"$symbols" | check_exports "$1"
    awk '$7 == "UND" { print $8 }' <<<"$symbols" | check_needs "$@"
}

# shellcheck shell=bash
# What the jobs share. Sourcing it moves to the repository's root.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."

declare -r cache=${XDG_CACHE_HOME:-$HOME/.cache}/cullet
declare -r target=${CARGO_TARGET_DIR:-$PWD/target}

# Incremental builds are slower from scratch, and split the code differently.
export CARGO_INCREMENTAL=0
export CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_TEST_DEBUG=false
# One unit is optimised once, and several are optimised again together. The other jobs keep the
# other processors busy. The test profile inherits this.
export CARGO_PROFILE_DEV_CODEGEN_UNITS=1 CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1
# The compiler's allocator then asks for huge pages, which spare it most of its page faults.
export MALLOC_CONF=thp:always,metadata_thp:always

# LLVM copies its notes on aliasing at each level of inlining, and the kernels are inlined so deeply
# that this is a third of an optimised build.
declare -r quick_inlining="-C llvm-args=-enable-noalias-to-md-conversion=false"

# The standard library's debug assertions are another third. Overflow checks stay, and the
# unoptimised builds have both.
without_assertions() {
    export CARGO_PROFILE_TEST_DEBUG_ASSERTIONS=false CARGO_PROFILE_TEST_OVERFLOW_CHECKS=true
}

use_test_build() {
    without_assertions
    export RUSTFLAGS=$quick_inlining
}

# The packages that have the archive's features. The benchmarks' dependencies would add some.
declare -ra packages=(--package cullet --package cullet-tests)

# Sets `optimised` to cargo's options for an optimised build, and `built` to its folder. It is that
# of `test`, unless CULLET_RELEASE asks for a release build.
use_optimised_build() {
    if [[ -n ${CULLET_RELEASE:-} ]]; then
        export RUSTFLAGS=$quick_inlining
        optimised=(--release "${packages[@]}") built=$target/release
    else
        use_test_build
        optimised=(--profile test) built=$target/debug
    fi
}

fail() {
    echo "error: $*" >&2
    exit 1
}

# Ends a job that cannot run here, with the reason. `run` counts it apart.
declare -ri skipped_status=77
skip() {
    echo "SKIPPED: $*"
    exit $skipped_status
}

# Runs a command and prints its time.
step() {
    local -ri start=$SECONDS
    echo "--- $*" >&2
    "$@"
    echo "--- $((SECONDS - start)) s: $*" >&2
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    local package
    local -a missing=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>&1) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || fail "install these Debian packages: ${missing[*]}"
    mkdir -p "$cache"
    (
        flock 9
        step apt-get update -qq
        DEBIAN_FRONTEND=noninteractive step apt-get install -qq --no-install-recommends "${missing[@]}"
    ) 9>"$cache/apt.lock"
}

# Makes `cargo` one that can build for this target: the usual one if it can, or else conda-forge's.
need_target() {
    [[ ! -d $(rustc --print target-libdir --target "$1") ]] || return 0
    local -r version=1.94.0
    local -r prefix=$cache/rust-$version
    mkdir -p "$cache"
    (
        flock 9
        [[ ! -x $prefix/bin/cargo || ! -d $prefix/lib/rustlib/$1 ]] || exit 0
        command -v micromamba >/dev/null || fail "run 'rustup target add $1', or install micromamba"
        step micromamba create --quiet --yes --prefix "$prefix" \
            --override-channels --channel conda-forge rust=$version \
            rust-std-{aarch64-unknown-linux-gnu,wasm32-unknown-unknown}=$version
    ) 9>"$cache/rust.lock"
    export PATH=$prefix/bin:$PATH
}

# Has clippy stand in for the compiler on a workspace's own packages, so that their dependencies
# are built once and not also checked.
lint_while_building() {
    RUSTC_WORKSPACE_WRAPPER=$(command -v clippy-driver) || fail "clippy is not installed"
    export RUSTC_WORKSPACE_WRAPPER CLIPPY_ARGS=-Dwarnings
}

# Unpacks the library's archive as $1/archive, where $1 is a new folder outside the checkout. The
# other arguments are tar's options.
unpack_archive() {
    step cargo package --package cullet --allow-dirty --no-verify --target-dir "$1"
    mkdir "$1/archive"
    tar -xf "$1"/package/cullet-*.crate -C "$1/archive" --strip-components=1 "${@:2}"
    cp rust-toolchain.toml "$1"
}

# Builds the integration test $1, with the other arguments as cargo's options, and prints its path.
build_test() {
    step cargo test --no-run --message-format=json-render-diagnostics --test "$@" |
        sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# Runs a command for at most twenty minutes. It must succeed, and print a line that starts with $1
# and ends with a hash. The seeded run prints one only when the hash is the pinned one.
expect_hash() {
    local -r start=$1 hash='0x[0-9a-f]{16}$'
    local output status=0
    output=$(timeout 1200 "${@:2}" 2>&1) || status=$?
    if ((status != 0)) || ! grep --quiet --extended-regexp "^$start: $hash" <<<"$output"; then
        echo "$output"
        fail "wanted the pinned hash from '$start', and got the above with exit status $status"
    fi
    grep --extended-regexp "$hash|^test result" <<<"$output"
}

# Runs the determinism test, given as a command. The best level that it finds must be $1.
hash_on() {
    step expect_hash "$1, pool of 8" "${@:2}" --show-output
}

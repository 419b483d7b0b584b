# shellcheck shell=bash
# What the jobs share. Sourcing it moves to the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

declare -r cache=${XDG_CACHE_HOME:-$HOME/.cache}/cullet
declare -r target=${CARGO_TARGET_DIR:-$PWD/target}
declare -r scenes=${CULLET_SCENES:-../shared/scenes}

# Incremental builds are slower from scratch, and split the code differently.
export CARGO_INCREMENTAL=0

fail() {
    echo "error: $*" >&2
    exit 1
}

# Reports a check that was left out. `run` repeats these lines at its end.
not_run() {
    echo "NOT RUN: $*"
}

# Runs a command and prints its time.
step() {
    local -ri start=$SECONDS
    echo "--- $*"
    "$@"
    echo "--- $((SECONDS - start)) s: $*"
}

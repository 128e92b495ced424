# shellcheck shell=bash
# Sourced by the other scripts. It moves to the checkout and puts what scripts/setup installs on PATH.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

installed_go=/usr/local/lib/go1.26
PATH=$installed_go/bin:$PATH:/usr/local/go/bin
PATH=${CARGO_HOME:-$HOME/.cargo}/bin:$PATH

rust_source_prefix=${XDG_DATA_HOME:-$HOME/.local/share}/llgo-rs/rust-src
rust_source=$rust_source_prefix/lib/rustlib/src/rust/library
[[ ! -d $rust_source ]] || export LLGO_RUST_SOURCE=${LLGO_RUST_SOURCE:-$rust_source}

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# Runs what build_llgo_rs has built.
llgo_rs() {
  "$llgo_rs_path" "$@"
}

build_llgo_rs() {
  cargo build --release --locked --package llgo-rs
  llgo_rs_path=$(realpath "${CARGO_TARGET_DIR:-target}/release/llgo-rs")
}

# Sets $scratch to a folder that is removed at exit.
make_scratch() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
}

# Runs a program of scripts/tools on what build_llgo_rs has built.
run_tool() {
  local work
  work=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/tmp/$1")
  # The tool is for this machine, whatever it is to build for.
  GOOS='' GOARCH='' CGO_ENABLED=0 go build -C scripts/tools -o "$work.tool" "./$1"
  "$work.tool" -compiler "$llgo_rs_path" -work "$work" "${@:2}"
}

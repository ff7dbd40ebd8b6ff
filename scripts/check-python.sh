#!/bin/sh
# Lints and type-checks the Python. It checks the stubs against the installed wheel, so run `make test` first.
set -eu
cd "$(dirname "$0")/.."

scripts/python-environment.sh
tools=target/python/bin
"$tools/ruff" check
"$tools/ruff" format --check
"$tools/mypy"
"$tools/python" -m mypy.stubtest --mypy-config-file pyproject.toml _mixcert.native

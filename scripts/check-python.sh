#!/bin/sh
# Lints and type-checks the peer comparisons, with tools that it installs under target/.
set -eu
cd "$(dirname "$0")/.."

scripts/setup.sh python3
# Debian ships the means to make an environment as a package of its own.
python3 -c 'import ensurepip' 2>/dev/null || scripts/setup.sh python3-venv
tools=$PWD/target/python-checks
python3 -m venv "$tools"
cd benches/peers
"$tools/bin/pip" install --quiet --disable-pip-version-check --constraint requirements.txt numpy mypy==2.5.0 ruff==0.17.8
"$tools/bin/ruff" check --no-cache
"$tools/bin/ruff" format --no-cache --check
"$tools/bin/mypy" --strict --cache-dir "$tools/cache" .

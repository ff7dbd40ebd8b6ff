#!/bin/sh
# Makes target/python, the one environment of the Python tests, linters and benchmarks, unless it is up to date.
set -eu
cd "$(dirname "$0")/.."

environment=target/python
if cmp -s pyproject.toml "$environment/pyproject.toml"; then
    exit 0
fi
scripts/setup.sh python3
# Debian ships the means to make an environment as a package of its own.
python3 -c 'import ensurepip' 2>/dev/null || scripts/setup.sh python3-venv
python3 -m venv "$environment"
"$environment/bin/pip" install --quiet --disable-pip-version-check 'pip>=25.1'
"$environment/bin/pip" install --quiet --disable-pip-version-check --group dev
cp pyproject.toml "$environment"

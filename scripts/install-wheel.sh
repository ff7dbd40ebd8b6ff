#!/bin/sh
# Builds the wheel into target/wheels with these options of maturin's, and installs it in target/python.
set -eu
cd "$(dirname "$0")/.."

scripts/setup.sh m4 cc
scripts/python-environment.sh
rm -rf target/wheels
target/python/bin/maturin build --locked --interpreter target/python/bin/python --out target/wheels "$@"
target/python/bin/pip install --quiet --disable-pip-version-check --force-reinstall --no-deps target/wheels/*.whl

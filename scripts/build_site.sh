#!/usr/bin/env bash
# Builds _docs/ from the notebooks' stored outputs. Run it as `make docs`.
#
# Quarto is the one in the conda environment QUARTO_PREFIX if that is set, and otherwise the one on
# the PATH. Failing both, it is installed from conda-forge into .tools/.
set -euo pipefail
cd "$(dirname "$0")/.."

quarto_version=1.9
katex_version=0.16.22

fail() {
    echo "make docs: $*" >&2
    exit 1
}

command -v npm >/dev/null || [ -d ".tools/katex-$katex_version" ] ||
    fail "npm is needed once, to fetch KaTeX. Install Node.js from https://nodejs.org"

# nbdev would try to install a missing Quarto with sudo, so settle this before calling it.
activated=(env)
if [ -n "${QUARTO_PREFIX:-}" ] || ! command -v quarto >/dev/null; then
    prefix=${QUARTO_PREFIX:-$PWD/.tools/quarto}
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "Quarto is needed. Install it from https://quarto.org/docs/get-started/, or install" \
            "micromamba or conda and it will be fetched for you"
    if [ ! -x "$prefix/bin/quarto" ]; then
        [ -z "${QUARTO_PREFIX:-}" ] || fail "QUARTO_PREFIX is $prefix, which has no bin/quarto"
        "$conda" create --yes --quiet --prefix "$prefix" --override-channels \
            --channel conda-forge "quarto=$quarto_version"
    fi
    # conda-forge's Quarto finds its own tools only in an activated environment.
    activated=("$conda" run --prefix "$prefix")
fi

katex=.tools/katex-$katex_version
if [ ! -d "$katex" ]; then
    mkdir -p .tools
    npm pack --silent --pack-destination .tools "katex@$katex_version" >/dev/null
    tar -xzf "$katex.tgz" -C .tools
    mv .tools/package "$katex"
    rm "$katex.tgz"
fi

# nbdev caches each page by its own notebook's date, and so would miss a change in another's code.
rm -rf _proc
PYTHONPATH=$PWD "${activated[@]}" nbdev-docs

mkdir -p _docs/katex/fonts
cp "$katex"/dist/katex.min.{css,js} "$katex/LICENSE" _docs/katex/
cp "$katex"/dist/fonts/*.woff2 _docs/katex/fonts/
python -m scripts.index_api _docs

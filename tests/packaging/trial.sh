#!/bin/sh
# Trains and runs a colour model with an installed command: trial.sh [web]
set -e
rm -rf practice
haarvest practice practice
cd practice
haarvest train colour --effort 0.1 -o model.json
haarvest eval model.json colour --format json | grep -E '"map50": (1|0\.9)' >/dev/null
haarvest detect model.json colour/test --format csv | grep -q ',stop$'
haarvest track model.json colour/test --draw tracked.mp4 >/dev/null
haarvest redact model.json tracked.mp4 -o hidden.mp4
for format in avif heic jxl webp; do
  haarvest redact model.json colour/test/1.jpg -o hidden.$format
  haarvest detect model.json hidden.$format
done
if [ "${1:-}" = web ]; then
  haarvest export model.json --to web -o site >/dev/null
  test -s site/haarvest.wasm
fi

#!/bin/sh
# Tells Meson that a test is skipped, and why.
echo "skipped: $1"
exit 77

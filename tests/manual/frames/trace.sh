# shellcheck shell=bash disable=SC1090
# Frames docs/analysis.md: taes trace expansion
. "$EXAMPLE" >shown
# The ciphertext of FIPS 197's appendix B.
tr -d ' ' <shown | grep 3925841d02dc09fbdc118597196a0b32

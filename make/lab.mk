# The pictures in docs/.

TOOLS ?= $(HOME)/.cache/taes-tools
NEW_OPENSSL ?= $(TOOLS)/peers/lib/libcrypto.so

.PHONY: pictures

PICTURES = docs/pictures
SPEED = bin/speed --openssl $(NEW_OPENSSL)

pictures: speed stat target/release/taes
	bin/stat --seed 1 --force --plot $(PICTURES)/distance.svg > /dev/null
	bin/stat avalanche --seed 1 --force --plot $(PICTURES)/avalanche.png > /dev/null
	bin/stat avalanche --seed 1 --rounds 6 --force --plot $(PICTURES)/avalanche-cut.png > /dev/null
	bin/stat diffusion --seed 1 --force --plot $(PICTURES)/diffusion.svg > /dev/null
	bin/stat structure --seed 1 --force --plot $(PICTURES)/structure.svg > /dev/null
	target/release/taes trace --key 000102030405060708090a0b0c0d0e0f \
	    --block 00112233445566778899aabbccddeeff --tweak 00000000000000000000000000000001 \
	    --force --plot $(PICTURES)/trace.png > /dev/null
	$(SPEED) --mode taes,ecb,cbc,cfb,cfb8,ofb,ctr,xts,gcm,cmac --bits 128 --force --plot $(PICTURES)/modes.svg > /dev/null
	$(SPEED) --sweep --seconds 20 --force --plot $(PICTURES)/sweep.svg > /dev/null

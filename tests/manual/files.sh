# shellcheck shell=bash
# The files that the manual's examples expect a reader to have.
for line in $(seq 200); do echo "Line $line of the notes."; done >notes.txt
seq 9000 >db.sql
seq 20000 >report.pdf
head -c 65536 /dev/urandom >disk.img
mkdir photos ~/.ssh
head -c 40000 /dev/urandom >photos/beach.jpg
ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519

#!/bin/sh
# Prints the manual's configuration, for the module in the folder MODULESDIR.
# Usage: configuration.sh MODULESDIR
sed -n "/^\`\`\`ini/,/^\`\`\`\$/{/^\`\`\`/d;s|^module = .*/|module = $1/|;p}" "$(dirname "$0")/../../../docs/provider.md"

#!/bin/sh
# One mock or spy. The runner fills in the capitals, quoted. The binary logs the call and answers it.
exec BINARY --shim ROLE ROOT NAME DATA "$@"

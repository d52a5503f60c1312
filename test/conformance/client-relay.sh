#!/bin/sh
# The suite starts one client per scenario. This one only hands the scenario to the test, so that
# the engine is loaded once rather than dozens of times.
exec curl --silent --fail --noproxy '*' "$1" \
  --data-urlencode "scenario=$MCP_CONFORMANCE_SCENARIO" \
  --data-urlencode "context=$MCP_CONFORMANCE_CONTEXT" \
  --data-urlencode "url=$2"

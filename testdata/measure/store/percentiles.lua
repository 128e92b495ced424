-- For wrk, whose own report stops at the 99th percentile.
function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("result: %d requests/s, %d failed, p50 %.1f ms, p99 %.1f ms, p99.9 %.1f ms, longest %.1f ms\n",
    summary.requests / summary.duration * 1e6, errors.connect + errors.read + errors.write + errors.status + errors.timeout,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, latency:percentile(99.9) / 1e3, latency.max / 1e3))
end

// Jobs that share a signal share one listener: Node walks the list at each change, and warns at ten.
const watches = new WeakMap<AbortSignal, { stops: Set<() => void>; listener(): void }>()

/** Calls `stop` when the signal aborts, until the function that it returns is called. */
export function onAbort(signal: AbortSignal | undefined, stop: () => void): () => void {
  if (!signal) return () => {}
  const { stops, listener } = watches.get(signal) ?? watch(signal)
  stops.add(stop)
  return () => {
    if (!stops.delete(stop) || stops.size > 0) return
    signal.removeEventListener('abort', listener)
    watches.delete(signal)
  }
}

function watch(signal: AbortSignal) {
  const stops = new Set<() => void>()
  const listener = () => {
    for (const stop of stops) stop()
  }
  signal.addEventListener('abort', listener)
  watches.set(signal, { stops, listener })
  return { stops, listener }
}

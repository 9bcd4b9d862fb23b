// Ctrl-C asks the job to wind down. A second one ends the process at once.
const EXIT_CODES = { SIGINT: 130, SIGTERM: 143 }

export const interruption: { exitCode?: number } = {}

export function interruptSignal(): AbortSignal {
  const controller = new AbortController()
  for (const [name, exitCode] of Object.entries(EXIT_CODES)) {
    process.on(name, () => {
      if (controller.signal.aborted) process.exit(exitCode)
      interruption.exitCode = exitCode
      controller.abort()
    })
  }
  return controller.signal
}

// Writing to stdout and stderr. Node's streams for them take a tenth of a short command's time to
// load, so they are used only where a plain write will not do.
import { writeSync } from 'node:fs'

type Channel = 'stdout' | 'stderr'

/** A Windows console needs Node's translation from UTF-8. */
const usesStream = { stdout: process.platform === 'win32', stderr: process.platform === 'win32' }

/** Settles once the reader has taken the data, so a slow reader slows the writer. */
export async function send(channel: Channel, data: string | Uint8Array): Promise<void> {
  let rest = typeof data === 'string' ? Buffer.from(data) : data
  try {
    while (rest.length > 0 && !usesStream[channel]) rest = rest.subarray(writeSome(channel, rest))
    if (rest.length > 0) await writeToStream(channel, rest)
  } catch (error) {
    if (channel === 'stdout') exitOnWriteError(error as NodeJS.ErrnoException)
  }
}

function writeSome(channel: Channel, data: Uint8Array): number {
  try {
    return writeSync(channel === 'stdout' ? 1 : 2, data)
  } catch (error) {
    // EAGAIN is a full non-blocking pipe. Use the stream from here on, since it can wait.
    if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error
    usesStream[channel] = true
    return 0
  }
}

function writeToStream(channel: Channel, data: Uint8Array): Promise<void> {
  const stream = process[channel]
  // The callback gets the error too, and with no listener it would also end the process.
  if (stream.listenerCount('error') === 0) stream.on('error', () => {})
  return new Promise((resolve, reject) => stream.write(data, (error) => (error ? reject(error) : resolve())))
}

/** Exits after a failed write: quietly if the reader closed the pipe, as `head` does. */
function exitOnWriteError(error: NodeJS.ErrnoException): never {
  const isClosed = error.code === 'EPIPE' || error.code === 'ECONNRESET'
  if (!isClosed) send('stderr', `cyte: Cannot write the output: ${error.message}.\n`)
  process.exit(isClosed ? 0 : 1)
}

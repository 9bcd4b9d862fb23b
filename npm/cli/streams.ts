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
    if (channel === 'stdout') giveUp(error as NodeJS.ErrnoException)
  }
}

function writeSome(channel: Channel, data: Uint8Array): number {
  try {
    return writeSync(channel === 'stdout' ? 1 : 2, data)
  } catch (error) {
    // A full pipe that does not block takes the stream's way of waiting, from here on.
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

/** A reader that leaves, as `head` does, ends the process quietly. */
function giveUp(error: NodeJS.ErrnoException): never {
  const hasLeft = error.code === 'EPIPE' || error.code === 'ECONNRESET'
  if (!hasLeft) send('stderr', `cyte: Cannot write the output: ${error.message}.\n`)
  process.exit(hasLeft ? 0 : 1)
}

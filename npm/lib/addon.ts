// Finds the native addon. Each module declares the part of it that it calls.
import { existsSync } from 'node:fs'
import { join } from 'node:path'

const ABI: Partial<Record<NodeJS.Platform, string>> = { linux: '-gnu', win32: '-msvc' }

/** This platform's name in napi-rs's conventions. */
const platform = `${process.platform}-${process.arch}${ABI[process.platform] ?? ''}`

function load(): unknown {
  const builtHere = join(__dirname, `../../cyte.${platform}.node`)
  try {
    const path = existsSync(builtHere) ? builtHere : require.resolve(`cyte-${platform}`)
    const addon = require(path)
    // PDF and office files are read in a child process, which is this Node with only the addon.
    addon.setChildCommand([process.execPath, '-e', `require(${JSON.stringify(path)}).serveAsChild()`])
    return addon
  } catch (cause) {
    const advice = 'Install it without --omit=optional, or build it from source with `npm run build`.'
    throw new Error(`cyte has no addon that loads on ${platform}. ${advice}`, { cause })
  }
}

const loaded = load()

export function addon<Part>(): Part {
  return loaded as Part
}

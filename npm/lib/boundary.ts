// What crosses between JavaScript and Rust: arguments going in, and errors coming out.
import { CyteError } from './error.js'

export function toCyteError(thrown: unknown): CyteError {
  if (thrown instanceof CyteError) return thrown
  const text = thrown instanceof Error ? thrown.message : String(thrown)
  if (!text.startsWith('{"code":')) {
    return new CyteError('INTERNAL', `cyte hit a fault of its own: ${text}. Please report it.`, {
      cause: thrown,
    })
  }
  const { code, message, status } = JSON.parse(text)
  return new CyteError(code, message, { status })
}

export function addressOf(url: string | URL): string {
  if (typeof url === 'string' || url instanceof URL) return String(url)
  throw new CyteError('INVALID_URL', `Expected an address as a string or URL, but got ${typeof url}.`)
}

/**
 * A JSON replacer. Without it NaN and Infinity become null, which means "not set", and a Set or Map
 * becomes {}.
 */
function replacer(_key: string, value: unknown): unknown {
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value)
  if (typeof value !== 'object' || !value || Array.isArray(value) || !(Symbol.iterator in value)) return value
  return value instanceof Set ? [...value] : Object.fromEntries(value as Map<string, unknown>)
}

/** Rust checks every option. */
export function toJson(options: unknown): string {
  try {
    return JSON.stringify(options ?? {}, replacer)
  } catch (cause) {
    throw new CyteError('INVALID_OPTION', `The options are not plain values: ${cause}`, { cause })
  }
}

// A command that names a mistyped flag without its value, which may be a key or a cookie.
import { Command } from 'commander'

declare module 'commander' {
  interface Command {
    unknownOption(flag: string): never
  }
}

/** Up to so many letters after a flag's name are a slip, as in `--headers`. More are its value. */
const MAX_SLIP = 1

export class DiscreetCommand extends Command {
  constructor(name?: string) {
    super(name)
    this.hook('preAction', (_, command) => {
      // A word processor turns two hyphens into a dash, and the flag would pass for an address.
      const pasted = command.args.find((arg) => /^[–—−]/.test(arg))
      if (pasted) command.unknownOption(pasted)
    })
  }

  override createCommand(name?: string): Command {
    return new DiscreetCommand(name)
  }

  override unknownOption(typed: string): never {
    const [, dashes = '', word = ''] = /^([-–—−]+)([a-z-]*)/.exec(typed) ?? []
    const names = this.options.flatMap((option) => option.long?.slice(2) ?? [])
    // A value may follow with no space, as in `--api-keysk-1` and curl's `-uann:secret`.
    const known = names.filter((name) => word.startsWith(name)).sort((a, b) => b.length - a.length)[0]
    const name = known && word.length > known.length + MAX_SLIP ? known : word
    const shown = dashes + (dashes === '-' && !known ? typed.slice(1, 2) : name)
    return super.unknownOption(shown === typed ? typed : `${shown}…`)
  }
}

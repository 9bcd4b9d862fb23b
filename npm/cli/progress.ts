// One line that rewrites itself, shown only on a terminal.
import { reportProgress } from './output.js'
import { fit } from './table.js'

const REDRAW_MS = 100

export class Progress {
  private text = 'starting'
  private readonly timer?: NodeJS.Timeout

  constructor() {
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return
    const began = Date.now()
    this.timer = setInterval(() => {
      const line = `${Math.floor((Date.now() - began) / 1000)}s, ${this.text}`
      reportProgress(fit(line, (process.stderr.columns || 80) - 1))
    }, REDRAW_MS).unref()
  }

  show(text: string): void {
    this.text = text
  }

  end(): void {
    clearInterval(this.timer)
    reportProgress('')
  }
}

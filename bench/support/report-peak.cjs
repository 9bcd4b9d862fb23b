// Preloaded into a measured process: writes its peak resident memory, in KB, to descriptor 3.
const fs = require('node:fs')

process.on('exit', () => {
  // On Linux, maxRSS starts at the size of the parent that forked this process.
  const status = fs.existsSync('/proc/self/status') ? fs.readFileSync('/proc/self/status', 'utf8') : ''
  fs.writeSync(3, /VmHWM:\s*(\d+)/.exec(status)?.[1] ?? String(process.resourceUsage().maxRSS))
})

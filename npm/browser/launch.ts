// Starts a browser, or connects to one that is running.
import type { Browser, BrowserType } from 'playwright-core'
import { findBrowser, findGiven } from './find.js'
import { BrowserUnavailable } from './page-load.js'

const START_TIMEOUT_MS = 60_000

const DISABLED_FEATURES = [
  // These build an address bar for each window, and a frame or process for each page: a third of the CPU
  // time.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'RenderDocument',
  'ProactivelySwapBrowsingInstance',
  'SpareRendererForSitePerProcess',
  // This list replaces Playwright's, of which navigation and interception depend on these.
  'AvoidCorsURLLoaderRestartOnRedirect',
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable',
  'HttpsUpgrades',
  'MediaRouter',
  'OptimizationHints',
  'PaintHolding',
  'msForceBrowserSignIn',
]

/** Playwright's own flags turn off background networking, updates and sync. */
const FLAGS = [
  `--disable-features=${DISABLED_FEATURES.join()}`,
  '--disable-gpu',
  '--disable-quic',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
]

/** `given` is the option `browser`. */
export async function openBrowser(given: string | null): Promise<Browser> {
  if (given && /^(https?|wss?):\/\//i.test(given)) return connect(given)
  const executablePath = given ? findGiven(given) : findBrowser()
  if (!executablePath) {
    const advice = given
      ? `--browser names ${given}, which is not a program or a DevTools address.`
      : 'Install Google Chrome or Chromium, or name yours with --browser.'
    throw new BrowserUnavailable({ kind: 'missing', advice })
  }
  return launch(executablePath)
}

async function launch(executablePath: string): Promise<Browser> {
  const launching = playwright().launch({
    executablePath,
    args: FLAGS,
    ignoreDefaultArgs: ['--disable-popup-blocking'],
    // Chromium refuses to run its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    // Signals are the program's to handle. The browser exits when its pipe to this process closes.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
    timeout: START_TIMEOUT_MS,
  })
  return launching.catch((error: Error) => {
    const cause = /sandboxing failed|no usable sandbox/i.test(error.message)
      ? `${executablePath} cannot start its sandbox here. Allow user namespaces, or start a browser yourself and pass its DevTools address as --browser.`
      : `${executablePath} did not start (${errorSummary(error)}). Name a Chrome, Chromium or Edge with --browser.`
    throw new BrowserUnavailable({ kind: 'failed', cause })
  })
}

async function connect(address: string): Promise<Browser> {
  const connecting = playwright().connectOverCDP(address, { timeout: START_TIMEOUT_MS })
  return connecting.catch(() => {
    // The rest of the address, which Playwright's message repeats, may hold a token.
    const host = URL.canParse(address) ? new URL(address).host : 'that address'
    const cause = `no browser answers at ${host}. Start one with --remote-debugging-port, or check --browser.`
    throw new BrowserUnavailable({ kind: 'failed', cause })
  })
}

function playwright(): BrowserType {
  try {
    return require('playwright-core').chromium
  } catch {
    const advice = 'Install playwright-core beside cyte: npm install playwright-core'
    throw new BrowserUnavailable({ kind: 'missing', advice })
  }
}

/** The first line of a Playwright error, without the method name before it or the log after it. */
export function errorSummary(error: unknown): string {
  const [line = ''] = String((error as Error)?.message ?? error).split('\n')
  return line.replace(/^\w+\.\w+: /, '').replace(/\.$/, '')
}

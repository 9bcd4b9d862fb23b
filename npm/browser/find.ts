// Where the user's Chrome, Chromium or Edge is.
import { accessSync, constants, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, isAbsolute, join, resolve } from 'node:path'

const COMMANDS = [
  'google-chrome',
  'google-chrome-stable',
  'chromium',
  'chromium-browser',
  'chrome',
  'microsoft-edge',
  'brave-browser',
]
const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge', 'Brave Browser']
const WINDOWS_PROGRAMS = [
  'Google/Chrome/Application/chrome.exe',
  'Chromium/Application/chrome.exe',
  'Microsoft/Edge/Application/msedge.exe',
]

export function findBrowser(): string | undefined {
  return [...COMMANDS.flatMap(onPath), ...defaultLocations()].find(isProgram)
}

/** `given` is a command on PATH, a path, or a macOS application. */
export function findGiven(given: string): string | undefined {
  const commands = given === basename(given) ? onPath(given) : []
  return [...commands, resolve(given), insideApp(resolve(given))].find(isProgram)
}

/** A relative entry of PATH would run whatever the current folder holds. */
function onPath(command: string): string[] {
  const file = process.platform === 'win32' ? command.replace(/(\.exe)?$/i, '.exe') : command
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder))
  return folders.map((folder) => join(folder, file))
}

function defaultLocations(): string[] {
  if (process.platform === 'darwin') {
    const folders = ['/Applications', join(homedir(), 'Applications')]
    return MAC_APPS.flatMap((app) => folders.map((folder) => insideApp(join(folder, `${app}.app`))))
  }
  if (process.platform === 'win32') {
    const folders = ['LOCALAPPDATA', 'PROGRAMFILES', 'PROGRAMFILES(X86)'].flatMap(
      (name) => process.env[name] ?? [],
    )
    return WINDOWS_PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)))
  }
  return ['/opt/google/chrome/chrome', '/opt/microsoft/msedge/msedge', '/snap/bin/chromium']
}

function insideApp(app: string): string {
  return join(app, 'Contents/MacOS', basename(app, '.app'))
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { acrossUpgrades } from '../../../src/installation/paths.ts'
import { autostartEntry } from '../../../src/main/desktop/autostart.ts'
import { commandLine } from '../../../src/main/desktop/command-line.ts'
import { handleInstallerEvent } from '../../../src/main/desktop/windows-installer.ts'

const windows = process.platform === 'win32'

function machine() {
  const userHome = mkdtempSync(join(tmpdir(), `José's $HOME 100% `))
  onTestFinished(() => rmSync(userHome, { recursive: true }))
  const launcher = join(userHome, 'launcher.js')
  writeFileSync(
    launcher,
    'console.log(JSON.stringify([process.env.ELECTRON_RUN_AS_NODE, ...process.argv.slice(2)]))',
  )
  return { platform: 'linux', userHome, executable: process.execPath, launcher }
}

test.skipIf(windows)(
  'the installed command passes its arguments on, whatever is in its own path',
  () => {
    const command = commandLine(machine())
    expect(command.isInstalled()).toBe(false)
    command.install()
    const output = execFileSync(command.path, ['a b', '$HOME'], { encoding: 'utf8' })
    expect(JSON.parse(output)).toEqual(['1', 'a b', '$HOME'])
    expect(command.isInstalled()).toBe(true)
    expect(command.isOn(['/nowhere', `${dirname(command.path)}/`].join(delimiter))).toBe(true)
    expect(command.isOn('/usr/bin')).toBe(false)
  },
)

test('a command left by an app that has moved counts as missing, and is replaced', () => {
  const here = machine()
  commandLine({ ...here, executable: '/old/place' }).install()
  const command = commandLine(here)
  expect(command.isInstalled()).toBe(false)
  command.install()
  expect(command.isInstalled()).toBe(true)
})

test.skipIf(windows)('a toolwatch that came from somewhere else is left alone', () => {
  const here = machine()
  const command = commandLine(here)
  const before = readFileSync(here.launcher, 'utf8')
  mkdirSync(dirname(command.path), { recursive: true })
  symlinkSync(here.launcher, command.path)
  expect(command.install).toThrow(/was not written by this app/)
  expect(readFileSync(here.launcher, 'utf8')).toBe(before)
})

test('the Windows command is a batch file that does not spell out the user’s name', () => {
  const here = machine()
  const command = commandLine({ ...here, platform: 'win32', executable: 'C:\\100%\\Toolwatch.exe' })
  command.install()
  expect(command.path).toMatch(/WindowsApps.toolwatch\.cmd$/)
  expect(readFileSync(command.path, 'utf8')).toMatch(
    /\r\n"C:\\100%%\\Toolwatch\.exe" "%USERPROFILE%.launcher\.js" %\*\r\n$/,
  )
})

test('a path saved under one Windows version leads to the next after an upgrade', () => {
  const folder = join(machine().userHome, 'toolwatch_app')
  const [first, second] = ['app-1.0.0', 'app-1.1.0'].map((version) => {
    mkdirSync(join(folder, version), { recursive: true })
    writeFileSync(join(folder, version, 'Toolwatch.exe'), version)
    return join(folder, version, 'Toolwatch.exe')
  })
  expect(acrossUpgrades(first)).toBe(first)
  handleInstallerEvent('--squirrel-install', first)
  const saved = acrossUpgrades(first)
  handleInstallerEvent('--squirrel-updated', second)
  expect(readFileSync(saved, 'utf8')).toBe('app-1.1.0')
  expect(readFileSync(first, 'utf8')).toBe('app-1.0.0')
})

test('the Linux login entry quotes its command, and follows the desktop’s own switch', () => {
  const { userHome } = machine()
  const entry = autostartEntry(userHome, ['/opt/my $apps/100%/a\\b', '--hidden'])
  const file = join(userHome, 'autostart', 'toolwatch.desktop')
  expect(entry.isOn()).toBe(false)
  entry.turn(true)
  expect(readFileSync(file, 'utf8')).toContain(
    String.raw`Exec="/opt/my \\$apps/100%%/a\\\\b" "--hidden"`,
  )
  expect(entry.isOn()).toBe(true)
  writeFileSync(file, 'Hidden=true\n', { flag: 'a' })
  expect(entry.isOn()).toBe(false)
})
